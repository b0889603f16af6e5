package dev.catbird.job;

import dev.catbird.error.internal.Require;
import dev.catbird.job.internal.CronTiming;
import dev.catbird.job.internal.Timing;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Declares a job that is enqueued at every tick: once, however many processes run. An immutable
 * value; each {@code with…} returns a changed copy.
 */
public final class Schedule {
  /** What is done about ticks that passed while no runtime could act on them. */
  public enum Missed {
    /** One job, for the latest of them. */
    RUN_ONCE,
    /** A job for each. */
    RUN_ALL,
    /** No job. A tick is missed once it is 10 seconds late. */
    SKIP
  }

  /** What is done at a tick while the last one's job or workflow has not ended. */
  public enum Overlap {
    /** The job is enqueued. With an ordering key it then waits its turn. */
    ALLOW,
    /** The tick has no job. */
    SKIP
  }

  private final String name;
  private final Timing timing;
  private final NewJob<?> job;
  private final Missed missed;
  private final Overlap overlap;

  private Schedule(String name, Timing timing, NewJob<?> job, Missed missed, Overlap overlap) {
    this.name = name;
    this.timing = timing;
    this.job = job;
    this.missed = missed;
    this.overlap = overlap;
  }

  /**
   * Ticks by a cron expression: five fields, six with the seconds first, or a name such as
   * {@code @daily}. If both the day of the month and the day of the week are given, either will do.
   * A time that daylight saving skips or repeats ticks once that day.
   *
   * @throws IllegalArgumentException if the expression is malformed or never fires
   */
  public static Schedule cron(String name, String expression, ZoneId zone, NewJob<?> job) {
    return of(name, new CronTiming(expression, zone), job);
  }

  /** Ticks at the multiples of an interval, counted from 1970: whole milliseconds, 10 at least. */
  public static Schedule every(String name, Duration interval, NewJob<?> job) {
    Require.atLeast("The schedule's interval", interval, Duration.ofMillis(10));
    if (interval.toNanosPart() % 1_000_000 != 0) {
      throw new IllegalArgumentException("The schedule's interval is not whole milliseconds.");
    }
    return of(name, new Timing.Every(interval), job);
  }

  private static Schedule of(String name, Timing timing, NewJob<?> job) {
    Require.name("A schedule's name", name);
    if (Require.present("The job", job).deduplicationKey().isPresent()
        || job.dueAt().isPresent()
        || !job.delay().isZero()) {
      throw new IllegalArgumentException(
          "Schedule \"%s\": its job is due at each tick, so it takes no deduplication key, delay or due time."
              .formatted(name));
    }
    // Refused now if the tick's header would not fit.
    Require.headers(job.headers(), Map.of(Timing.TICK_HEADER, Instant.MAX.toString()));
    return new Schedule(name, timing, job, Missed.RUN_ONCE, Overlap.ALLOW);
  }

  /** {@code RUN_ONCE} by default. */
  public Schedule withMissed(Missed missed) {
    return new Schedule(name, timing, job, Require.present("The policy", missed), overlap);
  }

  /** {@code ALLOW} by default. */
  public Schedule withOverlap(Overlap overlap) {
    return new Schedule(name, timing, job, missed, Require.present("The policy", overlap));
  }

  /** The first tick after this time. */
  public Instant nextAfter(Instant time) {
    return timing.nextAfter(Require.time("The time", time));
  }

  public String name() {
    return name;
  }

  public Optional<String> cron() {
    return timing instanceof CronTiming cron ? Optional.of(cron.expression()) : Optional.empty();
  }

  public Optional<ZoneId> zone() {
    return timing instanceof CronTiming cron ? Optional.of(cron.zone()) : Optional.empty();
  }

  public Optional<Duration> interval() {
    return timing instanceof Timing.Every every ? Optional.of(every.interval()) : Optional.empty();
  }

  public NewJob<?> job() {
    return job;
  }

  public Missed missed() {
    return missed;
  }

  public Overlap overlap() {
    return overlap;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schedule that
        && name.equals(that.name)
        && timing.toString().equals(that.timing.toString())
        && job.equals(that.job)
        && missed == that.missed
        && overlap == that.overlap;
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "Schedule \"" + name + "\" (" + timing + ")";
  }
}
