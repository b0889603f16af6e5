package dev.catbird.job.internal;

import dev.catbird.error.CatbirdException;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Thrown by a handler to say what becomes of its job, other than the usual for a failure. */
public final class Redirect extends CatbirdException {
  /** What is asked for. */
  public enum Kind {
    SNOOZE,
    RETRY,
    DISCARD
  }

  private final Kind kind;
  private final Duration delay;
  private final @Nullable Instant time;

  public Redirect(Kind kind, Duration delay, @Nullable Instant time, @Nullable Throwable cause) {
    super(
        "The handler asked to " + kind.name().toLowerCase(Locale.ROOT) + " its job. Let this pass.",
        cause);
    this.kind = kind;
    this.delay = delay;
    this.time = time;
  }

  public Kind kind() {
    return kind;
  }

  public Duration delay() {
    return delay;
  }

  public @Nullable Instant time() {
    return time;
  }
}
