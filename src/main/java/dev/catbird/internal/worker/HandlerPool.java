package dev.catbird.internal.worker;

import dev.catbird.internal.loop.Supervisor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One queue's handler threads, and the claimed jobs that wait for them. Unlike an executor it takes
 * jobs by the batch and wakes one thread at a time, each waking the next only if work is left, so
 * that short jobs do not cost a context switch each.
 */
final class HandlerPool {
  private static final int LEAST_STUCK_ALLOWED = 10;
  private static final long IDLE_LIFE = TimeUnit.MINUTES.toNanos(1);

  private final int concurrency;
  private final ThreadFactory threads;
  private final Consumer<Task> handler;
  private final Consumer<Throwable> onError;
  private final ConcurrentLinkedQueue<Task> buffer = new ConcurrentLinkedQueue<>();
  private final Set<Slot> slots = ConcurrentHashMap.newKeySet();
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();

  // Written under the lock, and read without it to skip the lock when there is nothing to do.
  private final AtomicInteger idle = new AtomicInteger();
  private final AtomicInteger stuck = new AtomicInteger();
  private volatile boolean recruiting;
  private boolean closed;

  HandlerPool(
      int concurrency, ThreadFactory threads, Consumer<Task> handler, Consumer<Throwable> onError) {
    this.concurrency = concurrency;
    this.threads = threads;
    this.handler = handler;
    this.onError = onError;
  }

  /** How many handlers may run: the concurrency, less the stuck threads beyond the allowance. */
  int size() {
    return concurrency - Math.max(0, stuck.get() - Math.max(LEAST_STUCK_ALLOWED, concurrency));
  }

  void offer(List<Task> tasks) {
    buffer.addAll(tasks);
    recruit();
  }

  boolean hasIdleThread() {
    return idle.get() > 0;
  }

  /** As {@link #offer}, if a thread is idle. It starts none, and says whether it took the jobs. */
  boolean offerToIdle(List<Task> tasks) {
    lock.lock();
    try {
      if (!hasIdleThread()) {
        return false;
      }
      offer(tasks);
      return true;
    } finally {
      lock.unlock();
    }
  }

  /** Takes waiting jobs out, from the oldest, for as long as they match. */
  List<Task> withdraw(Predicate<Task> which) {
    List<Task> taken = new ArrayList<>();
    for (Task task = buffer.peek(); task != null && which.test(task); task = buffer.peek()) {
      if (buffer.remove(task)) {
        taken.add(task);
      }
    }
    return taken;
  }

  /** Takes out the waiting jobs that match, wherever they are. */
  List<Task> remove(Predicate<Task> which) {
    return buffer.stream().filter(which).toList().stream().filter(buffer::remove).toList();
  }

  List<Task> running() {
    List<Task> tasks = new ArrayList<>();
    for (Slot slot : slots) {
      Task task = slot.task;
      if (task != null) {
        tasks.add(task);
      }
    }
    return tasks;
  }

  /** Gives up on the thread that is stuck in this job. It exits if the handler ever returns. */
  void replace(Task task) {
    locked(
        () -> {
          if (slots.removeIf(slot -> slot.task == task)) {
            stuck.incrementAndGet();
          }
        });
    recruit();
  }

  void close() {
    locked(
        () -> {
          closed = true;
          work.signalAll();
        });
  }

  private void recruit() {
    if (recruiting || buffer.isEmpty() || (idle.get() == 0 && slots.size() >= size())) {
      return;
    }
    locked(
        () -> {
          if (!recruiting && idle.get() > 0) {
            recruiting = true;
            work.signal();
          } else if (!recruiting && !closed && slots.size() < size()) {
            spawn();
          }
        });
  }

  private void spawn() {
    Slot slot = new Slot();
    slots.add(slot);
    recruiting = true;
    try {
      Objects.requireNonNull(
              threads.newThread(Supervisor.owned(slot)), "The thread factory made no thread.")
          .start();
    } catch (RuntimeException | Error e) {
      slots.remove(slot);
      recruiting = false;
      onError.accept(e);
    }
  }

  private void locked(Runnable change) {
    lock.lock();
    try {
      change.run();
    } finally {
      lock.unlock();
    }
  }

  private final class Slot implements Runnable {
    private volatile @Nullable Task task;

    @Override
    public void run() {
      locked(() -> recruiting = false);
      for (Task next = take(); next != null; next = take()) {
        task = next;
        recruit();
        try {
          handler.accept(next);
        } catch (RuntimeException | Error e) {
          onError.accept(e);
        }
        task = null;
      }
    }

    /** The next job, or null when this thread is to end. */
    private @Nullable Task take() {
      Task next = slots.contains(this) ? buffer.poll() : null;
      if (next != null) {
        return next;
      }
      lock.lock();
      try {
        if (!slots.contains(this)) {
          stuck.decrementAndGet();
          recruit();
          return null;
        }
        return awaitJob();
      } finally {
        lock.unlock();
      }
    }

    private @Nullable Task awaitJob() {
      // Counted as idle before the buffer is read, so that an offer in between takes the lock.
      idle.incrementAndGet();
      Task next = buffer.poll();
      for (long left = IDLE_LIFE; next == null && left > 0 && !closed; next = buffer.poll()) {
        try {
          left = work.awaitNanos(left);
        } catch (InterruptedException e) {
          // Meant for a handler that has returned since.
          left = IDLE_LIFE;
        }
        recruiting = false;
      }
      if (next == null) {
        slots.remove(this);
      }
      idle.decrementAndGet();
      return next;
    }
  }
}
