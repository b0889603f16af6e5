package dev.catbird.internal.worker;

import java.util.concurrent.TimeUnit;

/**
 * How many more of one job type's failures the log may hear of: an outage fails thousands alike.
 */
final class LogAllowance {
  private static final int LINES = 50;
  private static final long PERIOD = TimeUnit.MINUTES.toNanos(1);

  private long periodEnds = System.nanoTime();
  private int left;

  /** Takes a line, and answers with how many are left after it; negative if there was none. */
  synchronized int take() {
    long now = System.nanoTime();
    if (now - periodEnds >= 0) {
      periodEnds = now + PERIOD;
      left = LINES;
    }
    left = Math.max(-1, left - 1);
    return left;
  }
}
