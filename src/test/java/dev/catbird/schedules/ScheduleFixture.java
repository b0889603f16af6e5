package dev.catbird.schedules;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** What the schedule tests share. Each begins at ten past midnight, far from any hourly tick. */
abstract class ScheduleFixture extends DatabaseFixture {
  static final Queue QUEUE = Queue.named("main");
  static final JobType<String> REPORT =
      QUEUE.jobType("report", String.class).withBackoff(Backoff.fixed(Duration.ZERO));
  static final Schedule HOURLY = hourly("hourly");

  private record Run(String payload, Instant tick) {}

  private final List<Run> runs = new CopyOnWriteArrayList<>();
  private Instant midnight;

  /** Its job's payload is its name. */
  static Schedule hourly(String name) {
    return Schedule.every(name, ofHours(1), REPORT.job(name));
  }

  @BeforeEach
  void setTheClock() {
    midnight = db.now().truncatedTo(DAYS).plus(ofDays(1));
    moveTo(hour(0).plus(ofMinutes(10)));
  }

  Instant hour(int number) {
    return midnight.plus(ofHours(number));
  }

  /** The clock moves in whole milliseconds, and must not fall short. */
  void moveTo(Instant time) {
    db.advanceClock(Duration.between(db.now(), time).plusMillis(1));
  }

  CatbirdRuntime start(Schedule... declared) {
    RuntimeBuilder builder =
        otherProcess()
            .runtime()
            .handle(REPORT, job -> runs.add(new Run(job.payload(), job.tick().orElseThrow())));
    Stream.of(declared).forEach(builder::schedule);
    return db.start(builder);
  }

  ScheduleStatus stored(String name) {
    return catbird().schedules().stream()
        .filter(status -> status.name().equals(name))
        .findAny()
        .orElseThrow();
  }

  void awaitNextAt(String name, Instant next) {
    Wait.untilAsserted(() -> assertThat(stored(name).nextAt()).isEqualTo(next));
  }

  /** The ticks of the jobs with this payload, once every job made so far has run. */
  List<Instant> ticks(String payload) {
    Wait.until(() -> rows("cb_jobs") == 0);
    return runs.stream()
        .filter(run -> run.payload().equals(payload))
        .map(Run::tick)
        .sorted()
        .toList();
  }
}
