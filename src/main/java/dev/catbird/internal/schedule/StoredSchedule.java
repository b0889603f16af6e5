package dev.catbird.internal.schedule;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.Json;
import dev.catbird.error.CatbirdException;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Schedules;
import dev.catbird.internal.store.StoredJob;
import dev.catbird.job.NewJob;
import dev.catbird.job.Schedule;
import dev.catbird.job.ScheduleStatus;
import dev.catbird.job.internal.Timing;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A schedule's row, parsed when that is first needed. */
final class StoredSchedule implements ScheduleStatus {
  private static final Duration MISSED_AFTER = Duration.ofSeconds(10);
  private static final int MOST_TICKS = 100;

  /** The ticks to make jobs for now, and the one after them. */
  record Due(List<Instant> ticks, Instant next) {}

  private final Schedules.Row row;
  private volatile @Nullable Schedule parsed;

  StoredSchedule(Schedules.Row row) {
    this.row = row;
  }

  @Override
  public String name() {
    return row.name();
  }

  @Override
  public Schedule schedule() {
    Schedule schedule = parsed;
    if (schedule == null) {
      try {
        schedule = parse();
      } catch (RuntimeException e) {
        throw new CatbirdException(
            "Schedule \"" + name() + "\" cannot be read here: " + e.getMessage(), e);
      }
      parsed = schedule;
    }
    return schedule;
  }

  boolean isBusy() {
    return row.busy();
  }

  private Schedule parse() {
    NewJob<Json> job =
        Payloads.decodeOwn(row.job(), StoredJob.class)
            .with(Json.of(new String(row.body().payload(), UTF_8)))
            .withHeaders(Payloads.decodeHeaders(row.body().headers()));
    Schedule schedule =
        row.cron() == null
            ? Schedule.every(row.name(), Micros.toDuration(row.every()), job)
            : Schedule.cron(row.name(), row.cron(), ZoneId.of(row.zone()), job);
    return schedule.withMissed(row.missed()).withOverlap(row.overlap());
  }

  Due due(Instant now) {
    List<Instant> ticks = new ArrayList<>();
    Instant tick =
        switch (row.missed()) {
          case RUN_ALL -> row.nextAt();
          case RUN_ONCE -> latest(now);
          case SKIP -> latest(now.minus(MISSED_AFTER));
        };
    for (; !tick.isAfter(now) && ticks.size() < MOST_TICKS; tick = schedule().nextAfter(tick)) {
      ticks.add(tick);
    }
    if (row.missed() == Schedule.Missed.SKIP) {
      ticks.removeIf(missed -> missed.plus(MISSED_AFTER).isBefore(now));
    }
    int most = row.overlap() == Schedule.Overlap.ALLOW ? ticks.size() : row.busy() ? 0 : 1;
    return new Due(ticks.subList(0, Math.min(most, ticks.size())), tick);
  }

  JobRow job(Instant tick) {
    NewJob<?> job =
        schedule().job().withDueAt(tick).withHeader(Timing.TICK_HEADER, tick.toString());
    return new JobRow(
        job, new Body(row.body().payload(), Payloads.encodeHeaders(job.headers())), null);
  }

  /** The last tick up to now. It looks ever further back, so as not to walk a long outage. */
  private Instant latest(Instant now) {
    Instant tick = row.nextAt();
    if (schedule().nextAfter(tick).isAfter(now)) {
      return tick;
    }
    for (Duration back = Duration.ofMillis(10);
        now.minus(back).isAfter(tick);
        back = back.multipliedBy(4)) {
      Instant found = schedule().nextAfter(now.minus(back));
      tick = found.isAfter(now) ? tick : found;
    }
    for (Instant next = schedule().nextAfter(tick);
        !next.isAfter(now);
        next = schedule().nextAfter(next)) {
      tick = next;
    }
    return tick;
  }

  @Override
  public Instant nextAt() {
    return row.nextAt();
  }

  @Override
  public boolean isPaused() {
    return row.paused();
  }

  @Override
  public boolean isDeclared() {
    return row.declared();
  }

  @Override
  public OptionalLong lastJob() {
    return row.lastJob() == 0 ? OptionalLong.empty() : OptionalLong.of(row.lastJob());
  }

  @Override
  public String toString() {
    return "Schedule \"" + name() + "\"" + (isPaused() ? ", paused" : ", next at " + nextAt());
  }
}
