package dev.catbird.micrometer;

import dev.catbird.job.Job;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** The meters of one job type that is handled in this process. */
final class JobMeters {
  /** How an attempt ended. */
  enum Outcome {
    COMPLETED,
    RETRIED,
    FAILED,
    CANCELLED,
    EXPIRED,
    RELEASED,
    CLAIM_LOST
  }

  private final MeterRegistry registry;
  private final Tags tags;
  private final LongAdder active = new LongAdder();
  private final Timer wait;
  private final Timer duration;
  private final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);

  JobMeters(MeterRegistry registry, Tags tags) {
    this.registry = registry;
    this.tags = tags;
    this.wait = Metric.JOBS_WAIT.timer(registry, tags);
    this.duration = Metric.JOBS_DURATION.timer(registry, tags);
    Metric.JOBS_ACTIVE.gauge(registry, tags, active::sum);
    // All from the start: a counter that first shows as 1 has no increase to alert on.
    for (Outcome outcome : Outcome.values()) {
      Tags all = tags.and("outcome", outcome.name().toLowerCase(Locale.ROOT));
      outcomes.put(outcome, Metric.JOBS_PROCESSED.counter(registry, all));
    }
  }

  void started(Job<?> job) {
    active.increment();
    long waited = TimeUnit.NANOSECONDS.convert(Duration.between(job.dueAt(), Instant.now()));
    // The database's clock may be ahead of ours, and a timer drops what is negative.
    wait.record(Math.max(0, waited), TimeUnit.NANOSECONDS);
  }

  void finished(Duration took) {
    active.decrement();
    duration.record(took);
  }

  void ended(Outcome outcome) {
    Objects.requireNonNull(outcomes.get(outcome)).increment();
  }

  void retried(int attempt) {
    ended(Outcome.RETRIED);
    Metric.JOBS_RETRIES.counter(registry, tags.and(Bounded.attempt(attempt))).increment();
  }
}
