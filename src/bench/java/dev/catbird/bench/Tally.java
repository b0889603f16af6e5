package dev.catbird.bench;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;

/** The whole work of a benchmark job: it notes that it ran, and how long it waited to. */
final class Tally {
  static final int STALL_SECONDS = 60;

  private final int jobs;
  private final AtomicLongArray ran;
  private final CountDownLatch remaining;
  private final Map<Integer, Long> latenciesMicros = new ConcurrentSkipListMap<>();
  private final AtomicInteger repeats = new AtomicInteger();

  Tally(int jobs) {
    this.jobs = jobs;
    ran = new AtomicLongArray(jobs / Long.SIZE + 1);
    remaining = new CountDownLatch(jobs);
  }

  void record(Payload payload) {
    int number = payload.number();
    if (payload.sentAtMicros() != 0) {
      latenciesMicros.put(number, Payload.nowMicros() - payload.sentAtMicros());
    }
    long bit = 1L << (number % Long.SIZE);
    if ((ran.getAndAccumulate(number / Long.SIZE, bit, (a, b) -> a | b) & bit) == 0) {
      remaining.countDown();
    } else {
      repeats.incrementAndGet();
    }
  }

  int handled() {
    return jobs - (int) remaining.getCount();
  }

  void awaitAll() throws InterruptedException {
    long before = remaining.getCount();
    while (!remaining.await(STALL_SECONDS, TimeUnit.SECONDS)) {
      if (remaining.getCount() == before) {
        throw new IllegalStateException(before + " jobs never ran.");
      }
      before = remaining.getCount();
    }
  }

  /** Call it once the workers have stopped, since a repeat can come after the last new job. */
  void requireNoRepeats() {
    if (repeats.get() > 0) {
      throw new IllegalStateException(repeats + " runs were of a job that had already run.");
    }
  }

  double[] latenciesMicros() {
    return latenciesMicros.values().stream().mapToDouble(Long::doubleValue).toArray();
  }
}
