package dev.catbird.job.internal;

import dev.catbird.job.Backoff;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Doubles from the first delay to the longest, with jitter. */
public record ExponentialBackoff(Duration first, Duration max) implements Backoff {
  @Override
  public Duration delayAfter(int attempt) {
    double nominal =
        Math.min((double) max.toNanos(), (double) first.toNanos() * Math.pow(2, attempt - 1.0));
    long low = Math.max(first.toNanos(), (long) (nominal * 0.75));
    long high = Math.min(max.toNanos(), (long) (nominal * 1.25));
    return Duration.ofNanos(low < high ? ThreadLocalRandom.current().nextLong(low, high) : low);
  }
}
