package dev.catbird.internal.loop;

/** One turn of a background loop. */
@FunctionalInterface
public interface Step {
  /** A rest that only a wake-up ends. */
  long UNTIL_WOKEN = Long.MAX_VALUE / 4;

  /** Does the work at hand, and answers with the nanoseconds to rest before the next turn. */
  long run();
}
