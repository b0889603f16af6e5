package dev.catbird.job;

import dev.catbird.codec.TypeRef;
import dev.catbird.error.internal.Require;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Declares a queue: job types that share handler threads and one order. An immutable value; each
 * {@code with…} checks its argument and returns a changed copy.
 */
public final class Queue {
  private final String name;
  private final int concurrency;
  private final Duration claimDuration;
  private final Duration retention;
  private final @Nullable Duration failedRetention;

  private Queue(
      String name,
      int concurrency,
      Duration claimDuration,
      Duration retention,
      @Nullable Duration failedRetention) {
    this.name = name;
    this.concurrency = concurrency;
    this.claimDuration = claimDuration;
    this.retention = retention;
    this.failedRetention = failedRetention;
  }

  /** A queue with the default settings. The name has 1 to 255 bytes and no control characters. */
  public static Queue named(String name) {
    return new Queue(
        Require.name("A queue's name", name), 10, Duration.ofSeconds(30), Duration.ofDays(7), null);
  }

  /** How many handlers run at once in one runtime: 10 by default, 100,000 at most. */
  public Queue withConcurrency(int concurrency) {
    Require.concurrency(this, concurrency);
    return new Queue(name, concurrency, claimDuration, retention, failedRetention);
  }

  /**
   * How long a silent process keeps its jobs: 30 seconds by default, 100 ms at least. A live
   * process renews its claims, so this does not limit how long a handler may run.
   */
  public Queue withClaimDuration(Duration claimDuration) {
    Require.claimDuration(this, claimDuration);
    return new Queue(name, concurrency, claimDuration, retention, failedRetention);
  }

  /**
   * How long completed, cancelled and expired jobs are kept, with their deduplication keys: 7 days
   * by default.
   */
  public Queue withRetention(Duration retention) {
    Require.notNegative(this + ": the retention", retention);
    return new Queue(name, concurrency, claimDuration, retention, failedRetention);
  }

  /** How long failed jobs are kept. By default they are never removed. */
  public Queue withFailedRetention(Duration failedRetention) {
    Require.notNegative(this + ": the retention of failed jobs", failedRetention);
    return new Queue(name, concurrency, claimDuration, retention, failedRetention);
  }

  /**
   * Declares a job type on this queue. Its name is stored with each job and must be unique across
   * queues; the payload's class is not stored, and can be renamed.
   */
  public <T> JobType<T> jobType(String name, Class<T> payloadType) {
    return JobType.of(this, name, payloadType);
  }

  /** Declares a job type whose payload is of a generic type. */
  public <T> JobType<T> jobType(String name, TypeRef<T> payloadType) {
    return JobType.of(this, name, Require.present("The payload type", payloadType).type());
  }

  /** Declares a job type without a payload. Make its jobs with {@link JobType#job()}. */
  public JobType<Void> jobType(String name) {
    return jobType(name, Void.class);
  }

  public String name() {
    return name;
  }

  public int concurrency() {
    return concurrency;
  }

  public Duration claimDuration() {
    return claimDuration;
  }

  public Duration retention() {
    return retention;
  }

  public Optional<Duration> failedRetention() {
    return Optional.ofNullable(failedRetention);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Queue that
        && name.equals(that.name)
        && concurrency == that.concurrency
        && claimDuration.equals(that.claimDuration)
        && retention.equals(that.retention)
        && Objects.equals(failedRetention, that.failedRetention);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "Queue \"" + name + "\"";
  }
}
