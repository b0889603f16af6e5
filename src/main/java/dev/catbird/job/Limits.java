package dev.catbird.job;

import dev.catbird.error.internal.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A queue's limits, which hold across all processes. An immutable value; each {@code with…} checks
 * its argument and returns a changed copy.
 */
public final class Limits {
  private static final Limits NONE = new Limits(0, 0, 0, Duration.ZERO);

  private final int globalConcurrency;
  private final int keyConcurrency;
  private final int rate;
  private final Duration ratePeriod;

  private Limits(int globalConcurrency, int keyConcurrency, int rate, Duration ratePeriod) {
    this.globalConcurrency = globalConcurrency;
    this.keyConcurrency = keyConcurrency;
    this.rate = rate;
    this.ratePeriod = ratePeriod;
  }

  /** No limits, to which each {@code with…} adds one. */
  public static Limits none() {
    return NONE;
  }

  /** How many of the queue's jobs are claimed at once. */
  public Limits withGlobalConcurrency(int jobs) {
    return new Limits(
        Require.positive("The global concurrency", jobs), keyConcurrency, rate, ratePeriod);
  }

  /** How many jobs with the same {@linkplain NewJob#withConcurrencyKey key} run at once. */
  public Limits withKeyConcurrency(int jobs) {
    return new Limits(
        globalConcurrency, Require.positive("The concurrency per key", jobs), rate, ratePeriod);
  }

  /** How many attempts start in any stretch of time of this length. */
  public Limits withRateLimit(int jobs, Duration period) {
    return new Limits(
        globalConcurrency,
        keyConcurrency,
        Require.positive("The rate limit", jobs),
        Require.atLeast("The rate limit's period", period, Duration.ofMillis(1)));
  }

  public OptionalInt globalConcurrency() {
    return ifSet(globalConcurrency);
  }

  public OptionalInt keyConcurrency() {
    return ifSet(keyConcurrency);
  }

  /** How many attempts may start in a {@link #ratePeriod}. */
  public OptionalInt rate() {
    return ifSet(rate);
  }

  /** The rate limit's period, or zero if there is none. */
  public Duration ratePeriod() {
    return ratePeriod;
  }

  private static OptionalInt ifSet(int limit) {
    return limit == 0 ? OptionalInt.empty() : OptionalInt.of(limit);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Limits that
        && globalConcurrency == that.globalConcurrency
        && keyConcurrency == that.keyConcurrency
        && rate == that.rate
        && ratePeriod.equals(that.ratePeriod);
  }

  @Override
  public int hashCode() {
    return Objects.hash(globalConcurrency, keyConcurrency, rate, ratePeriod);
  }

  @Override
  public String toString() {
    List<String> limits = new ArrayList<>();
    globalConcurrency().ifPresent(jobs -> limits.add(jobs + " at once"));
    keyConcurrency().ifPresent(jobs -> limits.add(jobs + " per key"));
    rate().ifPresent(jobs -> limits.add(jobs + " per " + ratePeriod));
    return limits.isEmpty() ? "no limits" : String.join(", ", limits);
  }
}
