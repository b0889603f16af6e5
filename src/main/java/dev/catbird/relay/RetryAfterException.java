package dev.catbird.relay;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.internal.Require;
import java.time.Duration;

/** Fails a publisher's attempt, and has the next wait this long if the backoff is shorter. */
public final class RetryAfterException extends CatbirdException {
  private final Duration delay;

  /** Asks for at least this delay, which must not be negative. The attempt still counts. */
  public RetryAfterException(String message, Duration delay) {
    super(message);
    this.delay = Require.notNegative("The delay", delay);
  }

  public Duration delay() {
    return delay;
  }
}
