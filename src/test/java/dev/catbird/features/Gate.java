package dev.catbird.features;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.support.Wait;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Holds handlers, interruptibly, until a test lets them go. */
final class Gate {
  private final CountDownLatch open = new CountDownLatch(1);
  private final AtomicInteger arrivals = new AtomicInteger();

  void pass() throws InterruptedException, TimeoutException {
    arrivals.incrementAndGet();
    if (!open.await(2 * Wait.LIMIT.toMillis(), MILLISECONDS)) {
      throw new TimeoutException("The gate was never opened.");
    }
  }

  int arrivals() {
    return arrivals.get();
  }

  void awaitArrivals(int count) {
    Wait.until(() -> arrivals() >= count);
  }

  void open() {
    open.countDown();
  }
}
