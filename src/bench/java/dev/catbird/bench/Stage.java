package dev.catbird.bench;

import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** A thread of the stream's baseline. It makes passes while they get further, and then sleeps. */
final class Stage {
  interface Pass {
    /** Returns the position that it reached. */
    long run(Connection connection, long after) throws Exception;
  }

  private final Semaphore wakeups = new Semaphore(0);
  private final CompletableFuture<Void> ended;
  private volatile boolean stopped;

  /** Starts at once, and closes the connection when it ends. */
  Stage(Connection connection, Pass pass) {
    ended =
        CompletableFuture.runAsync(() -> run(connection, pass), task -> new Thread(task).start());
  }

  private void run(Connection connection, Pass pass) {
    try (connection) {
      long position = 0;
      while (!stopped) {
        long before = position;
        position = pass.run(connection, before);
        if (position == before) {
          wakeups.acquire();
          wakeups.drainPermits();
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException("A stage of the baseline failed.", e);
    }
  }

  void wake() {
    wakeups.release();
  }

  /** Waits for the thread, and throws what ended it, if anything did. */
  void stop() {
    stopped = true;
    wake();
    ended.join();
  }
}
