package dev.catbird.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Session;
import dev.catbird.job.JobState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells waiting threads when their jobs or workflows end. One query polls for all of them, and this
 * process's runtimes tell it directly.
 */
public final class Watch {
  private static final long QUICKEST = MILLISECONDS.toNanos(5);
  private static final long SLOWEST = MILLISECONDS.toNanos(200);

  private final String kind;
  private final Database database;
  private final Lifetime lifetime;
  private final BiFunction<Session, Collection<Long>, List<Long>> whichEnded;
  private final Map<Long, List<CountDownLatch>> waiters = new ConcurrentHashMap<>();
  private final Loop loop = new Supervisor((part, error) -> {}).loop("watch", this::poll);
  private volatile long lastArrival;
  private long lastPoll = System.nanoTime();

  Watch(
      String kind,
      Database database,
      Lifetime lifetime,
      BiFunction<Session, Collection<Long>, List<Long>> whichEnded) {
    this.kind = kind;
    this.lifetime = lifetime;
    this.whichEnded = whichEnded;
    this.database = database.impatient(Duration.ofSeconds(10));
  }

  /**
   * Waits for an end, and answers with the status then.
   *
   * @param whenEnded the status if it is final
   * @param otherwise how things stand, for the error
   */
  public <T> T await(
      long id,
      Duration timeout,
      Supplier<Optional<T>> whenEnded,
      Supplier<Optional<JobState>> otherwise) {
    long deadline = System.nanoTime() + Require.notNegative("The timeout", timeout).toNanos();
    while (true) {
      lifetime.requireOpen();
      Optional<T> status = whenEnded.get();
      if (status.isPresent()) {
        return status.get();
      }
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw new AwaitTimeoutException(
            "%s %d did not end within %s: %s."
                .formatted(kind, id, timeout, standing(otherwise.get())));
      }
      Interrupts.unchecked("waiting for the end of " + id, () -> sleep(id, left));
    }
  }

  private String standing(Optional<JobState> state) {
    if (state.isEmpty()) {
      return "there is no such %s, or its transaction has not committed"
          .formatted(kind.toLowerCase(Locale.ROOT));
    }
    return state.get() == JobState.READY
        ? "it is READY. Check that a runtime has a handler for its type, and that its queue is not paused or at a limit"
        : "it is " + state.get();
  }

  /** Waits until it may have ended, the watch is closed, or the time is up. */
  private void sleep(long id, long nanos) throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(1);
    waiters.merge(id, List.of(ended), Watch::concat);
    try {
      lastArrival = System.nanoTime();
      loop.start().wake();
      if (!lifetime.isOver()) {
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

  /** Wakes every waiter, to find that the lifetime is over. */
  void close() {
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
    database.run(session -> whichEnded.apply(session, ids)).forEach(this::ended);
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
