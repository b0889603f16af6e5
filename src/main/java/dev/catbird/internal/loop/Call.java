package dev.catbird.internal.loop;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call of a user's handler or consumer, which another thread may stop and then abandon. Its own
 * thread and that one may both want to end it; exactly one of {@link #end} and {@link #abandon}
 * says that it did.
 *
 * @param <R> why it was stopped
 */
public final class Call<R> {
  /** How long an interrupted call has to return before it is ended without its thread. */
  private static final long TIME_TO_STOP = TimeUnit.MILLISECONDS.toNanos(500);

  // Set only while the call runs, so that no interrupt strays.
  private @Nullable Thread thread;
  private long startedAt;
  private @Nullable R stoppedBy;
  private long stoppedAt;
  private @Nullable Runnable tearDown;

  public synchronized void begin(long now) {
    thread = Thread.currentThread();
    startedAt = now;
  }

  /** 0 until it has begun. */
  public synchronized long startedAt() {
    return startedAt;
  }

  /** The thread that is in the call; null before and after it. */
  public synchronized @Nullable Thread thread() {
    return thread;
  }

  /** Whether it has begun, and has neither ended nor been stopped. */
  public synchronized boolean isRunning() {
    return thread != null && stoppedBy == null;
  }

  /** What must be torn down if the call never returns. It is run on a thread of its own. */
  public synchronized void onAbandon(Runnable work) {
    tearDown = work;
  }

  /** Stops a running call, and says whether it did. The first reason stays. */
  public synchronized boolean stop(R reason) {
    if (!isRunning()) {
      return false;
    }
    stoppedBy = reason;
    stoppedAt = System.nanoTime();
    return true;
  }

  /** False if the call has no thread. */
  public synchronized boolean interrupt() {
    if (thread != null) {
      thread.interrupt();
    }
    return thread != null;
  }

  public synchronized @Nullable R stoppedBy() {
    return stoppedBy;
  }

  /** Whether it was stopped, and has had its time to return. */
  public synchronized boolean isStuck(long now) {
    return thread != null && stoppedBy != null && now - stoppedAt >= TIME_TO_STOP;
  }

  /** Ends a stopped call without its thread. False if it has just returned. */
  public synchronized boolean abandon() {
    if (thread == null || stoppedBy == null) {
      return false;
    }
    thread.interrupt();
    if (tearDown != null) {
      Supervisor.daemon("tear-down", tearDown).start();
    }
    return end();
  }

  /** The call has returned. False if it had been abandoned. */
  public synchronized boolean end() {
    boolean unended = thread != null;
    thread = null;
    return unended;
  }
}
