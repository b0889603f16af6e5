package dev.catbird.job;

import dev.catbird.codec.TypeRef;
import dev.catbird.error.internal.Require;
import dev.catbird.error.internal.Settings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Declares a queue: job types that share handler threads and one order. An immutable value; each
 * {@code with…} checks its argument and returns a changed copy.
 */
public final class Queue {
  private final String name;
  private final Options options;

  private static final class Options extends Settings<Options> {
    int concurrency = 10;
    Duration claimDuration = Duration.ofSeconds(30);
    Duration retention = Duration.ofDays(7);
    @Nullable Duration failedRetention;
    Limits limits = Limits.none();
    boolean events;
    int maxAttempts = 20;
    Backoff backoff = Backoff.standard();
    Duration timeout = Duration.ofHours(1);
    @Nullable Duration timeToLive;

    @Override
    public List<?> values() {
      return Arrays.asList(
          concurrency,
          claimDuration,
          retention,
          failedRetention,
          limits,
          events,
          maxAttempts,
          backoff,
          timeout,
          timeToLive);
    }
  }

  private Queue(String name, Options options) {
    this.name = name;
    this.options = options;
  }

  /** A queue with the default settings. The name has 1 to 255 bytes and no control characters. */
  public static Queue named(String name) {
    return new Queue(Require.name("A queue's name", name), new Options());
  }

  private Queue with(Consumer<Options> change) {
    return new Queue(name, options.changed(change));
  }

  /** How many handlers run at once in one runtime: 10 by default, 100,000 at most. */
  public Queue withConcurrency(int concurrency) {
    return with(o -> o.concurrency = Require.concurrency(this, concurrency));
  }

  /**
   * How long a silent process keeps its jobs: 30 seconds by default, 100 ms at least. A live
   * process renews its claims, so this does not limit how long a handler may run.
   */
  public Queue withClaimDuration(Duration claimDuration) {
    return with(o -> o.claimDuration = Require.claimDuration(this, claimDuration));
  }

  /**
   * How long completed, cancelled and expired jobs are kept, with their deduplication keys: 7 days
   * by default.
   */
  public Queue withRetention(Duration retention) {
    return with(o -> o.retention = Require.notNegative(this + ": the retention", retention));
  }

  /** How long failed jobs are kept. By default they are never removed. */
  public Queue withFailedRetention(Duration retention) {
    return with(
        o ->
            o.failedRetention =
                Require.notNegative(this + ": the retention of failed jobs", retention));
  }

  /** How many jobs run at once across all processes. There is no such limit by default. */
  public Queue withGlobalConcurrency(int jobs) {
    return with(o -> o.limits = o.limits.withGlobalConcurrency(jobs));
  }

  /** How many jobs with the same concurrency key run at once, across all processes. */
  public Queue withKeyConcurrency(int jobs) {
    return with(o -> o.limits = o.limits.withKeyConcurrency(jobs));
  }

  /** How many attempts start in any stretch of time of this length, across all processes. */
  public Queue withRateLimit(int jobs, Duration period) {
    return with(o -> o.limits = o.limits.withRateLimit(jobs, period));
  }

  /** Publishes what this queue's jobs do on the stream, as {@link JobEvent} describes. */
  public Queue withEvents() {
    return with(o -> o.events = true);
  }

  /** The default of {@link JobType#withMaxAttempts} for the types declared on the result. */
  public Queue withMaxAttempts(int maxAttempts) {
    return with(
        o -> o.maxAttempts = Require.positive(this + ": the number of attempts", maxAttempts));
  }

  /** The default of {@link JobType#withBackoff} for the types declared on the result. */
  public Queue withBackoff(Backoff backoff) {
    return with(o -> o.backoff = Require.present(this + ": the backoff", backoff));
  }

  /** The default of {@link JobType#withTimeout} for the types declared on the result. */
  public Queue withTimeout(Duration timeout) {
    return with(o -> o.timeout = Require.timeout(this, timeout));
  }

  /** The default of {@link JobType#withTimeToLive} for the types declared on the result. */
  public Queue withTimeToLive(Duration timeToLive) {
    return with(o -> o.timeToLive = Require.timeToLive(this, timeToLive));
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
    return options.concurrency;
  }

  public Duration claimDuration() {
    return options.claimDuration;
  }

  public Duration retention() {
    return options.retention;
  }

  public Optional<Duration> failedRetention() {
    return Optional.ofNullable(options.failedRetention);
  }

  public Limits limits() {
    return options.limits;
  }

  public boolean publishesEvents() {
    return options.events;
  }

  int maxAttempts() {
    return options.maxAttempts;
  }

  Backoff backoff() {
    return options.backoff;
  }

  Duration timeout() {
    return options.timeout;
  }

  @Nullable Duration timeToLive() {
    return options.timeToLive;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Queue that
        && name.equals(that.name)
        && options.values().equals(that.options.values());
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
