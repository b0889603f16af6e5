package dev.catbird.job;

import dev.catbird.error.internal.Require;
import dev.catbird.error.internal.Settings;
import dev.catbird.job.internal.ExponentialBackoff;
import dev.catbird.job.internal.FixedBackoff;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A job that is yet to be enqueued, made by {@link JobType#job}. An immutable value; each {@code
 * with…} checks its argument and returns a changed copy.
 *
 * @param <T> the payload's type
 */
public final class NewJob<T> {
  private static final Options DEFAULTS = new Options();

  private final JobType<T> type;
  private final @Nullable T payload;
  private final Options options;

  private static final class Options extends Settings<Options> {
    int priority;
    boolean anyOutcome;
    Duration delay = Duration.ZERO;
    @Nullable Instant dueAt;
    @Nullable Duration timeToLive;
    @Nullable String deduplicationKey;
    @Nullable String uniqueKey;
    @Nullable String orderingKey;
    @Nullable String concurrencyKey;
    int maxAttempts;
    @Nullable Backoff backoff;
    Map<String, String> headers = Map.of();

    @Override
    public List<?> values() {
      return Arrays.asList(
          priority,
          anyOutcome,
          delay,
          dueAt,
          timeToLive,
          deduplicationKey,
          uniqueKey,
          orderingKey,
          concurrencyKey,
          maxAttempts,
          backoff,
          headers);
    }
  }

  private NewJob(JobType<T> type, @Nullable T payload, Options options) {
    this.type = type;
    this.payload = payload;
    this.options = options;
  }

  static <T> NewJob<T> of(JobType<T> type, @Nullable T payload) {
    return new NewJob<>(type, payload, DEFAULTS);
  }

  private NewJob<T> with(Consumer<Options> change) {
    Options changed = options.changed(change);
    if (changed.deduplicationKey != null && changed.uniqueKey != null) {
      throw new IllegalArgumentException(
          "A job takes a deduplication key or a unique key, not both.");
    }
    if (changed.concurrencyKey != null
        && (changed.orderingKey != null || changed.uniqueKey != null)) {
      throw new IllegalArgumentException(
          "A job takes an ordering key or a concurrency key, not both; nor a unique key with a concurrency key, which would let it run beside its twin.");
    }
    return new NewJob<>(type, payload, changed);
  }

  /**
   * Makes the enqueue idempotent: for as long as a job of this type with this key is kept, another
   * is not added, and the caller gets the first one's id. The key has 1 to 1,024 bytes.
   */
  public NewJob<T> withDeduplicationKey(String key) {
    return with(o -> o.deduplicationKey = Require.key("The deduplication key", key));
  }

  /**
   * Runs a queue's jobs of this key one at a time, whatever their priority: each after those that
   * were committed before its enqueue, or enqueued earlier in its transaction. A job that is
   * delayed, backs off or has failed holds the key. The key has 1 to 1,024 bytes.
   */
  public NewJob<T> withOrderingKey(String key) {
    return with(o -> o.orderingKey = Require.key("The ordering key", key));
  }

  /**
   * Merges the enqueue into a job of this type and key that has not started, which then does not
   * start before this transaction ends. If that twin has started, this job is added and runs after
   * it. The key has 1 to 1,024 bytes.
   */
  public NewJob<T> withUniqueKey(String key) {
    return with(o -> o.uniqueKey = Require.key("The unique key", key));
  }

  /**
   * Counts the job against its queue's {@linkplain Queue#withKeyConcurrency limit per key}, such as
   * a tenant. A key's jobs get their places in enqueue order. The key has 1 to 1,024 bytes.
   */
  public NewJob<T> withConcurrencyKey(String key) {
    return with(o -> o.concurrencyKey = Require.key("The concurrency key", key));
  }

  /** Overrides the type's {@linkplain JobType#withTimeToLive time to live}. */
  public NewJob<T> withTimeToLive(Duration timeToLive) {
    return with(o -> o.timeToLive = Require.timeToLive(this, timeToLive));
  }

  /** Overrides the type's number of attempts. */
  public NewJob<T> withMaxAttempts(int maxAttempts) {
    return with(o -> o.maxAttempts = Require.positive("The number of attempts", maxAttempts));
  }

  /**
   * Overrides the type's backoff. It is stored with the job, so it must be fixed or exponential.
   */
  public NewJob<T> withBackoff(Backoff backoff) {
    if (!(Require.present("The backoff", backoff) instanceof FixedBackoff
        || backoff instanceof ExponentialBackoff)) {
      throw new IllegalArgumentException(
          "A job's own backoff is stored, so it must be Backoff.fixed or Backoff.exponential. Declare any other on the job type.");
    }
    return with(o -> o.backoff = backoff);
  }

  /** Makes the job due this long after the enqueue, by the database's clock. Replaces a time. */
  public NewJob<T> withDelay(Duration delay) {
    return with(
        o -> {
          o.delay = Require.notNegative("The delay", delay);
          o.dueAt = null;
        });
  }

  /** Makes the job due at this time, by the database's clock. Replaces a delay. */
  public NewJob<T> withDueAt(Instant time) {
    return with(
        o -> {
          o.dueAt = Require.time("The due time", time);
          o.delay = Duration.ZERO;
        });
  }

  /** Among a queue's due jobs, those of a higher priority are claimed first. 0 by default. */
  public NewJob<T> withPriority(int priority) {
    return with(o -> o.priority = priority);
  }

  /**
   * Runs the job once its dependencies have ended, however they did. By default it is cancelled as
   * soon as one fails, expires or is cancelled.
   */
  public NewJob<T> withAnyOutcome() {
    return with(o -> o.anyOutcome = true);
  }

  /** Adds a header, or replaces the one of that name. All together may have 16 KiB. */
  public NewJob<T> withHeader(String name, String value) {
    return withHeaders(Collections.singletonMap(name, value));
  }

  /** Adds each of these headers, as {@link #withHeader} does. */
  public NewJob<T> withHeaders(Map<String, String> headers) {
    return with(o -> o.headers = Require.headers(o.headers, headers));
  }

  public JobType<T> type() {
    return type;
  }

  /** The payload, which is null for a type without one. */
  public @Nullable T payload() {
    return payload;
  }

  public Optional<String> deduplicationKey() {
    return Optional.ofNullable(options.deduplicationKey);
  }

  public Optional<String> orderingKey() {
    return Optional.ofNullable(options.orderingKey);
  }

  public Optional<String> uniqueKey() {
    return Optional.ofNullable(options.uniqueKey);
  }

  public Optional<String> concurrencyKey() {
    return Optional.ofNullable(options.concurrencyKey);
  }

  /** The job's own time to live, or else its type's. */
  public Optional<Duration> timeToLive() {
    return options.timeToLive == null ? type.timeToLive() : Optional.of(options.timeToLive);
  }

  /** The job's own number of attempts, if it overrides its type's. */
  public OptionalInt maxAttempts() {
    return options.maxAttempts == 0 ? OptionalInt.empty() : OptionalInt.of(options.maxAttempts);
  }

  /** The job's own backoff, if it overrides its type's. */
  public Optional<Backoff> backoff() {
    return Optional.ofNullable(options.backoff);
  }

  /** Zero if the job has a due time, or is due at once. */
  public Duration delay() {
    return options.delay;
  }

  public Optional<Instant> dueAt() {
    return Optional.ofNullable(options.dueAt);
  }

  public boolean acceptsAnyOutcome() {
    return options.anyOutcome;
  }

  public int priority() {
    return options.priority;
  }

  public Map<String, String> headers() {
    return options.headers;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NewJob<?> that
        && type.equals(that.type)
        && Objects.equals(payload, that.payload)
        && options.values().equals(that.options.values());
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, payload);
  }

  /** Leaves the payload out, so that it does not reach a log by accident. */
  @Override
  public String toString() {
    return "New job of type \"" + type.name() + "\"";
  }
}
