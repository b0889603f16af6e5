package dev.catbird.internal.wake;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * {@code NOTIFY} takes a lock that lets one transaction commit at a time, so only the write that
 * ends a lull notifies, and then one now and then. A woken worker keeps looking for longer than the
 * gaps that this leaves. Races between threads cost at most one notification too many.
 */
final class NotifyThrottle {
  private static final long LULL = MILLISECONDS.toNanos(4);
  private static final long LONGEST_SILENCE = MILLISECONDS.toNanos(80);

  private volatile long lastWrite = System.nanoTime() - 2 * LONGEST_SILENCE;
  private volatile long lastNotify = lastWrite;

  boolean pass(long now) {
    boolean pass = now - lastWrite > LULL || now - lastNotify > LONGEST_SILENCE;
    lastWrite = now;
    if (pass) {
      lastNotify = now;
    }
    return pass;
  }
}
