package dev.catbird.job.internal;

import dev.catbird.job.Backoff;
import java.time.Duration;

/** A record, so that equal declarations compare equal, as lambdas would not. */
public record FixedBackoff(Duration delay) implements Backoff {
  @Override
  public Duration delayAfter(int attempt) {
    return delay;
  }
}
