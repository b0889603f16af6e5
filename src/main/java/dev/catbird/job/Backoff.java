package dev.catbird.job;

import dev.catbird.error.internal.Require;
import dev.catbird.job.internal.ExponentialBackoff;
import dev.catbird.job.internal.FixedBackoff;
import java.time.Duration;

/**
 * How long to wait after a failed attempt. If a backoff of your own throws, or returns null or a
 * negative duration, that is reported and {@link #standard()} decides.
 */
@FunctionalInterface
public interface Backoff {
  /** The wait after attempt number {@code attempt}, counted from 1, has failed. */
  Duration delayAfter(int attempt);

  /** The same wait after every attempt. */
  static Backoff fixed(Duration delay) {
    return new FixedBackoff(Require.notNegative("The backoff's delay", delay));
  }

  /**
   * A wait that starts at {@code first} and doubles up to {@code max}. So that jobs which failed
   * together do not return together, each wait is moved at random by up to a quarter, though never
   * outside those two bounds.
   */
  static Backoff exponential(Duration first, Duration max) {
    Require.atLeast("The backoff's first delay", first, Duration.ofMillis(1));
    Require.atLeast("The backoff's longest delay", max, first);
    return new ExponentialBackoff(first, max);
  }

  /** The default: exponential from 1 second to 6 hours. */
  static Backoff standard() {
    return exponential(Duration.ofSeconds(1), Duration.ofHours(6));
  }
}
