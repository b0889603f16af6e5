package dev.catbird.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.JobStatuses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Tells waiting threads when their jobs end. One query polls for all of them, and this process's
 * runtimes tell it directly.
 */
public final class JobWatch {
  private static final long QUICKEST = MILLISECONDS.toNanos(5);
  private static final long SLOWEST = MILLISECONDS.toNanos(200);

  private final Database database;
  private final Map<Long, List<CountDownLatch>> waiters = new ConcurrentHashMap<>();
  private final Loop loop = new Supervisor((part, error) -> {}).loop("job watch", this::poll);
  private volatile boolean closed;
  private volatile long lastArrival;
  private long lastPoll = System.nanoTime();

  JobWatch(Database database) {
    this.database = database.impatient(Duration.ofSeconds(10));
  }

  /** Waits until the job may have ended, the watch is closed, or the time is up. */
  public void await(long id, long nanos) throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(1);
    waiters.merge(id, List.of(ended), JobWatch::concat);
    try {
      lastArrival = System.nanoTime();
      loop.start().wake();
      if (!closed) {
        ended.await(nanos, NANOSECONDS);
      }
    } finally {
      waiters.computeIfPresent(id, (key, latches) -> without(latches, ended));
    }
  }

  public void ended(long id) {
    if (!waiters.isEmpty()) {
      waiters.getOrDefault(id, List.of()).forEach(CountDownLatch::countDown);
    }
  }

  void close() {
    closed = true;
    loop.stop();
    waiters.keySet().forEach(this::ended);
  }

  private long poll() {
    if (waiters.isEmpty()) {
      return Step.UNTIL_WOKEN;
    }
    long now = System.nanoTime();
    if (now - lastPoll < QUICKEST) {
      return QUICKEST - (now - lastPoll);
    }
    lastPoll = now;
    List<Long> ids = List.copyOf(waiters.keySet());
    database.run(session -> JobStatuses.ended(session, ids)).forEach(this::ended);
    return Math.min(SLOWEST, Math.max(QUICKEST, (now - lastArrival) / 4));
  }

  private static List<CountDownLatch> concat(List<CountDownLatch> a, List<CountDownLatch> b) {
    List<CountDownLatch> both = new ArrayList<>(a);
    both.addAll(b);
    return both;
  }

  private static @Nullable List<CountDownLatch> without(
      List<CountDownLatch> latches, CountDownLatch one) {
    List<CountDownLatch> rest = new ArrayList<>(latches);
    rest.remove(one);
    return rest.isEmpty() ? null : rest;
  }
}
