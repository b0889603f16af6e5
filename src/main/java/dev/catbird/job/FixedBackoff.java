package dev.catbird.job;

import java.time.Duration;

/** A record, so that equal declarations compare equal, as lambdas would not. */
record FixedBackoff(Duration delay) implements Backoff {
  @Override
  public Duration delayAfter(int attempt) {
    return delay;
  }
}
