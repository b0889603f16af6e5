package dev.catbird.internal.stream;

import dev.catbird.internal.loop.Supervisor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One call of a consumer, which another thread may stop. */
final class Call {
  private static final long TIME_TO_STOP = TimeUnit.MILLISECONDS.toNanos(500);

  private final long startedAt = System.nanoTime();
  private @Nullable Thread thread = Thread.currentThread();
  private @Nullable RuntimeException stoppedBy;
  private long stoppedAt;
  private @Nullable Runnable tearDown;

  long startedAt() {
    return startedAt;
  }

  synchronized void onAbandon(Runnable work) {
    tearDown = work;
  }

  /** Interrupts the consumer. Its batch is then not acknowledged, even if it returns. */
  synchronized void stop(RuntimeException reason) {
    if (thread != null && stoppedBy == null) {
      stoppedBy = reason;
      stoppedAt = System.nanoTime();
      thread.interrupt();
    }
  }

  synchronized @Nullable RuntimeException stoppedBy() {
    return stoppedBy;
  }

  /** Says, once, that the consumer was stopped and has not returned. */
  synchronized boolean abandonIfStuck(long now) {
    if (thread == null || stoppedBy == null || now - stoppedAt < TIME_TO_STOP) {
      return false;
    }
    thread = null;
    if (tearDown != null) {
      Supervisor.daemon("tear-down", tearDown).start();
    }
    return true;
  }

  synchronized void end() {
    thread = null;
    Thread.interrupted();
  }
}
