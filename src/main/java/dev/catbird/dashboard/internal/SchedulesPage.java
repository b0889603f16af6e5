package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteSchedulesGenerated;
import dev.catbird.error.CatbirdException;
import dev.catbird.http.Response;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A page of the schedules whose names contain some text. */
public record SchedulesPage(String search, List<Row> rows, Paging paging) {
  private static final int SIZE = 50;
  private static final int NEXT_RUNS = 3;
  private static final Duration OVERDUE_AFTER = Duration.ofMinutes(1);

  /** {@code schedule} is empty if this JVM cannot read it. */
  public record Row(ScheduleStatus status, Optional<Schedule> schedule, List<Instant> nextRuns) {}

  static Response show(Visit visit) {
    String search = visit.query().text("name").orElse("");
    Optional<String> after = visit.query().text("after");
    List<ScheduleStatus> found =
        visit.readings().schedules().stream()
            .filter(status -> status.name().contains(search))
            .filter(status -> status.name().compareTo(after.orElse("")) > 0)
            .sorted(Comparator.comparing(ScheduleStatus::name))
            .limit(SIZE + 1)
            .toList();
    Optional<String> next =
        found.size() > SIZE ? Optional.of(found.get(SIZE - 1).name()) : Optional.empty();
    return visit.page(
        JteSchedulesGenerated::render,
        new SchedulesPage(
            search,
            found.stream().limit(SIZE).map(status -> row(status, visit.now())).toList(),
            new Paging(visit.link("/schedules").with("name", search), after, next)));
  }

  public static boolean isOverdue(ScheduleStatus status, Instant now) {
    return !status.isPaused() && status.nextAt().plus(OVERDUE_AFTER).isBefore(now);
  }

  private static Row row(ScheduleStatus status, Instant now) {
    try {
      Schedule schedule = status.schedule();
      List<Instant> runs =
          Stream.iterate(status.nextAt(), run -> schedule.nextAfter(run.isAfter(now) ? run : now))
              .limit(status.isPaused() ? 0 : NEXT_RUNS)
              .toList();
      return new Row(status, Optional.of(schedule), runs);
    } catch (CatbirdException e) {
      return new Row(status, Optional.empty(), List.of());
    }
  }
}
