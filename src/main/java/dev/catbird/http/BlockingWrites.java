package dev.catbird.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the writes of the JDK's server, which block while a client's socket is full. Two threads do
 * for any number of clients that keep up. Threads that are stuck are made up for, so that nobody
 * waits behind them.
 */
final class BlockingWrites {
  private static final int THREADS = 2;
  private static final int MAX_STUCK = 128;
  private static final Duration STUCK_AFTER = Duration.ofMillis(10);

  /** A write that merely waits for a core, or for the collector, is not to cost its client. */
  private static final Duration ABORT_AFTER = Duration.ofMillis(250);

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          Threads.IDLE_SECONDS,
          SECONDS,
          new LinkedBlockingQueue<>(),
          Threads.named("catbird-http-writer"));
  private final Map<Thread, Running> running = new ConcurrentHashMap<>();
  private int unfinished;
  private @Nullable Future<?> watch;

  private record Running(long since, Runnable abort) {}

  BlockingWrites() {
    pool.allowCoreThreadTimeOut(true);
  }

  /** {@code abort} must make the write return. It is called when too many are stuck. */
  void submit(Runnable write, Runnable abort) {
    synchronized (this) {
      unfinished++;
      if (watch == null) {
        watch = Threads.every(STUCK_AFTER, this::makeUpForStuck);
      }
    }
    pool.execute(
        () -> {
          running.put(Thread.currentThread(), new Running(System.nanoTime(), abort));
          try {
            write.run();
          } finally {
            running.remove(Thread.currentThread());
            synchronized (this) {
              unfinished--;
            }
          }
        });
  }

  private void makeUpForStuck() {
    long now = System.nanoTime();
    List<Running> stuck =
        running.values().stream()
            .filter(write -> now - write.since() > STUCK_AFTER.toNanos())
            .sorted(Comparator.comparingLong(write -> write.since() - now))
            .toList();
    // Twice as many, so that a crowd that stalls together is passed in a few rounds.
    int threads = THREADS + Math.min(2 * stuck.size(), 2 * MAX_STUCK);
    // The maximum is what ends spare threads while there is work for them.
    if (threads > pool.getCorePoolSize()) {
      pool.setMaximumPoolSize(threads);
      pool.setCorePoolSize(threads);
    } else if (threads < pool.getCorePoolSize()) {
      pool.setCorePoolSize(threads);
      pool.setMaximumPoolSize(threads);
    }
    stuck.stream()
        .limit(Math.max(0, stuck.size() - MAX_STUCK))
        .filter(write -> now - write.since() > ABORT_AFTER.toNanos())
        .forEach(write -> write.abort().run());
    synchronized (this) {
      if (unfinished == 0 && stuck.isEmpty() && watch != null) {
        watch.cancel(false);
        watch = null;
      }
    }
  }
}
