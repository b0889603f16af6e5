package dev.catbird.flow;

import dev.catbird.job.Job;
import dev.catbird.support.Wait;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds handlers until a test lets them go, and knows how many were inside at once. */
final class Turnstile {
  private final Semaphore exits = new Semaphore(0, true);
  private final AtomicInteger arrivals = new AtomicInteger();
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicInteger peak = new AtomicInteger();

  void hold(Job<?> job) throws InterruptedException {
    peak.accumulateAndGet(inside.incrementAndGet(), Math::max);
    arrivals.incrementAndGet();
    try {
      exits.acquire();
    } finally {
      inside.decrementAndGet();
    }
  }

  void awaitInside(int count) {
    Wait.until(() -> inside.get() >= count);
  }

  /** Lets handlers go, and waits for as many to take their places. */
  void replace(int count) {
    int expected = arrivals.get() + count;
    exits.release(count);
    Wait.until(() -> arrivals.get() >= expected);
  }

  void open() {
    exits.release(1_000_000);
  }

  boolean isEmpty() {
    return inside.get() == 0;
  }

  int peak() {
    return peak.get();
  }
}
