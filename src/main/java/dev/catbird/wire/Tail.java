package dev.catbird.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.Catbird;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.stream.Page;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;

/** The one read that follows the stream's end into the window, for as long as there are clients. */
@SuppressWarnings("FutureReturnValueIgnored") // The tasks handle their own failures.
final class Tail implements AutoCloseable {
  private static final long UNKNOWN = -1;
  private static final Duration WAIT = Duration.ofSeconds(5);
  private static final Duration LINGER = Duration.ofSeconds(30);
  private static final long RETRY_MILLIS = 500;

  private final Catbird catbird;
  private final String[] patterns;
  private final Window window;
  private final Outage outage;
  private final Runnable onRewind;
  private final ScheduledExecutorService thread = Threads.pool("tail", 1);

  /** Each with the position that it waits to see passed. */
  private final Map<CompletableFuture<Long>, Long> waiters = new ConcurrentHashMap<>();

  private volatile long head = UNKNOWN;
  private long lastAsked;
  private boolean running;

  Tail(Catbird catbird, String[] patterns, Window window, Outage outage, Runnable onRewind) {
    this.catbird = catbird;
    this.patterns = patterns;
    this.window = window;
    this.outage = outage;
    this.onRewind = onRewind;
  }

  /** The position up to which the stream has been followed. */
  CompletableFuture<Long> head() {
    return beyond(UNKNOWN);
  }

  /** The head, once it lies beyond a position. Cancel it to stop waiting. */
  @SuppressWarnings("CollectionUndefinedEquality") // Waiters are told apart by identity.
  synchronized CompletableFuture<Long> beyond(long position) {
    lastAsked = System.nanoTime();
    if (head > position) {
      return CompletableFuture.completedFuture(head);
    }
    CompletableFuture<Long> waiter = new CompletableFuture<>();
    waiters.put(waiter, position);
    waiter.whenComplete((head, error) -> waiters.remove(waiter));
    if (!running) {
      running = true;
      thread.execute(this::follow);
    }
    return waiter;
  }

  @Override
  public void close() {
    thread.shutdownNow();
    waiters.keySet().forEach(waiter -> waiter.cancel(false));
  }

  private void follow() {
    if (stopIfUnwanted()) {
      return;
    }
    long pause = RETRY_MILLIS;
    try {
      moveTo(head == UNKNOWN ? catbird.lastPosition() : read());
      outage.worked();
      pause = 0;
    } catch (RuntimeException | Error e) {
      if (!thread.isShutdown()) {
        outage.failed(e);
      }
    } finally {
      thread.schedule(this::follow, pause, MILLISECONDS);
    }
  }

  private long read() {
    try {
      Page page = catbird.readAfter(head, Window.PAGE_MESSAGES, WAIT, patterns);
      window.add(page);
      return page.position();
    } catch (PositionExpiredException e) {
      // The window has a hole here, so each client finds out whether it has missed anything.
      return e.oldestPosition() - 1;
    } catch (IllegalArgumentException e) {
      // The database was restored to before the head, and will give those positions again.
      window.clear();
      onRewind.run();
      return catbird.lastPosition();
    }
  }

  private void moveTo(long position) {
    List<CompletableFuture<Long>> passed = new ArrayList<>();
    synchronized (this) {
      boolean rewound = position < head;
      head = position;
      waiters.forEach(
          (waiter, awaited) -> {
            if (rewound || awaited < position) {
              passed.add(waiter);
            }
          });
    }
    passed.forEach(waiter -> waiter.complete(position));
  }

  private synchronized boolean stopIfUnwanted() {
    if (waiters.isEmpty() && System.nanoTime() - lastAsked > LINGER.toNanos()) {
      running = false;
      head = UNKNOWN;
      window.clear();
    }
    return !running;
  }
}
