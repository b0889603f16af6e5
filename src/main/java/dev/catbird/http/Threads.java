package dev.catbird.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;

/** The threads that all event streams share. They end by themselves when no stream is open. */
final class Threads {
  static final int IDLE_SECONDS = 1;

  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, named("catbird-http-timer"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.setKeepAliveTime(IDLE_SECONDS, SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private Threads() {}

  static Future<?> every(Duration period, Runnable action) {
    return TIMER.scheduleWithFixedDelay(action, period.toNanos(), period.toNanos(), NANOSECONDS);
  }

  static ThreadFactory named(String name) {
    return task -> {
      Thread thread = new Thread(null, task, name, 0, false);
      thread.setDaemon(true);
      // Not that of whichever web application came first, which the thread would keep loaded.
      thread.setContextClassLoader(Threads.class.getClassLoader());
      return thread;
    };
  }
}
