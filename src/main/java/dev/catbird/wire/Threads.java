package dev.catbird.wire;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** Wire's pools. Threads start when they are first needed. */
final class Threads {
  private Threads() {}

  /** Once it is shut down, it ignores tasks: their clients have been told by then. */
  static ScheduledExecutorService pool(String job, int size) {
    return new ScheduledThreadPoolExecutor(
        size,
        task -> {
          // Inherits no thread-locals, which would be those of whichever user came first.
          Thread thread = new Thread(null, task, "catbird-wire-" + job, 0, false);
          thread.setDaemon(true);
          return thread;
        },
        new ThreadPoolExecutor.DiscardPolicy());
  }
}
