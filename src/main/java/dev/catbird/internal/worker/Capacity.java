package dev.catbird.internal.worker;

import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Claims.Allowance;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * How much one queue may claim next: its free handlers, plus what they are measured to get through
 * in the next few milliseconds, within the memory that all of the runtime's queues share.
 */
final class Capacity {
  private static final long HORIZON = TimeUnit.MILLISECONDS.toNanos(25);
  private static final int MOST_AHEAD = 2000;
  private static final int MOST_UNSETTLED = 3 * MOST_AHEAD;
  private static final long MOST_BYTES = 8 << 20;

  /** What a queue may hold however much the others do. */
  private static final long OWN_BYTES = 128 << 10;

  /** The objects around a payload. */
  private static final int OVERHEAD = 320;

  /** How many jobs the old average counts for, so that claims grow over a few rounds. */
  private static final int INERTIA = 16;

  private final AtomicLong sharedBytes;
  private final Runnable onRoom;
  private final AtomicInteger unfinished = new AtomicInteger();
  private final AtomicInteger unsettled = new AtomicInteger();
  private final AtomicLong heldBytes = new AtomicLong();
  private final LongAdder handlerNanos = new LongAdder();
  private final LongAdder handlerRuns = new LongAdder();
  private volatile double averageNanos = HORIZON;
  private volatile int wakeBelow;
  private long averageSize = OVERHEAD;
  private long reserved;

  Capacity(AtomicLong sharedBytes, Runnable onRoom) {
    this.sharedBytes = sharedBytes;
    this.onRoom = onRoom;
  }

  /** Decoding takes several times a payload's size, so payloads get a small part of the heap. */
  static AtomicLong sharedBytes() {
    return new AtomicLong(Runtime.getRuntime().maxMemory() / 16);
  }

  /**
   * The limits of the next claim, to be followed by {@link #claimed}; or null, and then {@code
   * onRoom} is called once asking again is worthwhile.
   */
  @Nullable Allowance reserve(int handlers, int jobsPerTask) {
    int ahead = Math.min(ahead(handlers), MOST_AHEAD / jobsPerTask);
    // Set before the counts are read, or a job that ended in between would wake nobody.
    wakeBelow = handlers + ahead / 2;
    int inHand = unfinished.get();
    int room =
        Math.min(
            handlers + ahead - inHand, handlers + (MOST_UNSETTLED - unsettled.get()) / jobsPerTask);
    if (inHand >= wakeBelow || room <= ahead / 2) {
      return null;
    }
    long bytes = Math.max(Math.min(MOST_BYTES, sharedBytes.get() / 2), OWN_BYTES - heldBytes.get());
    if (bytes <= 0) {
      return null;
    }
    wakeBelow = 0;
    reserved = bytes;
    sharedBytes.addAndGet(-bytes);
    return new Allowance(
        (int) Math.min((long) room * jobsPerTask, bytes / averageSize + 1),
        Math.max(0, handlers - inHand) * jobsPerTask,
        bytes,
        false,
        false);
  }

  void claimed(List<ClaimedJob> jobs) {
    long bytes = hold(jobs);
    sharedBytes.addAndGet(reserved);
    averageSize = jobs.isEmpty() ? averageSize : bytes / jobs.size();
  }

  /** Counts a small job that is yet to be claimed, if no other is here, until {@link #dropHold}. */
  boolean holdIfEmpty(int size) {
    return size < OWN_BYTES && unsettled.compareAndSet(0, 1);
  }

  void dropHold() {
    unsettled.decrementAndGet();
  }

  /** Counts jobs until they are settled, and says how many bytes they take. */
  long hold(List<ClaimedJob> jobs) {
    long bytes = 0;
    for (ClaimedJob job : jobs) {
      bytes += job.size() + OVERHEAD;
    }
    sharedBytes.addAndGet(-bytes);
    heldBytes.addAndGet(bytes);
    unsettled.addAndGet(jobs.size());
    return bytes;
  }

  void queued(int tasks) {
    unfinished.addAndGet(tasks);
  }

  void measured(long nanos) {
    handlerNanos.add(nanos);
    handlerRuns.increment();
  }

  /** Jobs waited too long for a handler: they have become slower than the average knows. */
  void overclaimed() {
    handlerNanos.reset();
    handlerRuns.reset();
    averageNanos = HORIZON;
  }

  /** A task needs no handler any more. */
  void finished() {
    if (unfinished.decrementAndGet() < wakeBelow) {
      onRoom.run();
    }
  }

  /** A job has left this process. */
  void settled(ClaimedJob job) {
    sharedBytes.addAndGet(job.size() + OVERHEAD);
    heldBytes.addAndGet(-(job.size() + OVERHEAD));
    unsettled.decrementAndGet();
    if (unfinished.get() < wakeBelow) {
      onRoom.run();
    }
  }

  boolean isIdle() {
    return unfinished.get() == 0;
  }

  boolean allSettled() {
    return unsettled.get() == 0;
  }

  private int ahead(int handlers) {
    double average =
        (averageNanos * INERTIA + (double) handlerNanos.sumThenReset())
            / (double) (INERTIA + handlerRuns.sumThenReset());
    // Capped, so that one very slow job is soon forgotten.
    averageNanos = Math.min(average, 4.0 * HORIZON);
    return average >= HORIZON ? 0 : (int) Math.min(MOST_AHEAD, handlers * (HORIZON / average));
  }
}
