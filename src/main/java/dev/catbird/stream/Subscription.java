package dev.catbird.stream;

import dev.catbird.error.internal.Require;
import dev.catbird.error.internal.Settings;
import dev.catbird.stream.internal.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Declares a durable reader of the stream. An immutable value; each {@code with…} checks its
 * argument and returns a changed copy.
 *
 * <p>In a pattern, {@code *} is one segment and a final {@code #} is zero or more; no pattern means
 * every topic. Where it starts matters only the first time that its name is seen.
 */
public final class Subscription {
  private final String name;
  private final boolean fromOldest;
  private final List<String> patterns;
  private final Options options;

  private static final class Options extends Settings<Options> {
    int batchSize = 500;
    int concurrency = 10;
    int maxAttempts = 20;
    Duration firstBackoff = Duration.ofMillis(250);
    Duration longestBackoff = Duration.ofMinutes(5);
    Duration claimDuration = Duration.ofSeconds(30);
    Duration timeout = Duration.ofHours(1);
    boolean freesKeyOnFailure;

    @Override
    public List<?> values() {
      return List.of(
          batchSize,
          concurrency,
          maxAttempts,
          firstBackoff,
          longestBackoff,
          claimDuration,
          timeout,
          freesKeyOnFailure);
    }
  }

  private Subscription(String name, boolean fromOldest, List<String> patterns, Options options) {
    this.name = name;
    this.fromOldest = fromOldest;
    this.patterns = patterns;
    this.options = options;
  }

  /** A subscription that first starts at the oldest message that is kept. */
  public static Subscription fromOldest(String name, String... patterns) {
    return of(name, true, patterns);
  }

  /** A subscription that first starts after what was committed before its runtime started. */
  public static Subscription fromNow(String name, String... patterns) {
    return of(name, false, patterns);
  }

  private static Subscription of(String name, boolean fromOldest, String... patterns) {
    Require.name("A subscription's name", name);
    return new Subscription(name, fromOldest, Patterns.of(patterns).texts(), new Options());
  }

  private Subscription with(Consumer<Options> change) {
    return new Subscription(name, fromOldest, patterns, options.changed(change));
  }

  /** The most messages in one call of a batch consumer: 500 by default, 10,000 at most. */
  public Subscription withBatchSize(int size) {
    return with(o -> o.batchSize = Require.between(this + ": the batch size", size, 1, 10_000));
  }

  /**
   * The wait after a failure, which doubles from {@code first} to {@code longest}, with jitter:
   * from 250 ms to 5 minutes by default. Give the same twice for a fixed wait.
   */
  public Subscription withBackoff(Duration first, Duration longest) {
    return with(
        o -> {
          o.firstBackoff =
              Require.atLeast(this + ": the first backoff", first, Duration.ofMillis(1));
          o.longestBackoff = Require.atLeast(this + ": the longest backoff", longest, first);
        });
  }

  /** How long a silent process keeps the subscription: 30 seconds by default, 100 ms at least. */
  public Subscription withClaimDuration(Duration duration) {
    return with(o -> o.claimDuration = Require.claimDuration(this, duration));
  }

  /** How long one call of the consumer may run before it is interrupted: an hour by default. */
  public Subscription withTimeout(Duration timeout) {
    return with(o -> o.timeout = Require.timeout(this, timeout));
  }

  /** For {@code consumeByKey}: how many messages one runtime handles at once, 10 by default. */
  public Subscription withConcurrency(int concurrency) {
    return with(o -> o.concurrency = Require.concurrency(this, concurrency));
  }

  /**
   * For {@code consumeByKey}: how often a message is tried before it is kept as failed, 20 by
   * default. A batch consumer never gives up.
   */
  public Subscription withMaxAttempts(int maxAttempts) {
    return with(
        o -> o.maxAttempts = Require.positive(this + ": the number of attempts", maxAttempts));
  }

  /** For {@code consumeByKey}: lets a key go on past a failed message, which would hold it. */
  public Subscription withKeyFreedOnFailure() {
    return with(o -> o.freesKeyOnFailure = true);
  }

  public String name() {
    return name;
  }

  public boolean startsFromOldest() {
    return fromOldest;
  }

  public List<String> patterns() {
    return patterns;
  }

  public int batchSize() {
    return options.batchSize;
  }

  public Duration firstBackoff() {
    return options.firstBackoff;
  }

  public Duration longestBackoff() {
    return options.longestBackoff;
  }

  public Duration claimDuration() {
    return options.claimDuration;
  }

  public Duration timeout() {
    return options.timeout;
  }

  public int concurrency() {
    return options.concurrency;
  }

  public int maxAttempts() {
    return options.maxAttempts;
  }

  public boolean freesKeyOnFailure() {
    return options.freesKeyOnFailure;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Subscription that
        && name.equals(that.name)
        && fromOldest == that.fromOldest
        && patterns.equals(that.patterns)
        && options.values().equals(that.options.values());
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "Subscription \"" + name + "\"";
  }
}
