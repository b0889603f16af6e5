package dev.catbird.internal.lease;

import java.util.concurrent.atomic.AtomicLong;

/** A row in {@code cb_workers}. Once it has lapsed, its holder goes on under a new one. */
public final class Lease {
  private final long workerId;
  private final AtomicLong epoch = new AtomicLong();
  private volatile boolean lapsed;

  public Lease(long workerId) {
    this.workerId = workerId;
  }

  public long workerId() {
    return workerId;
  }

  public long epoch() {
    return epoch.get();
  }

  /** Shuts out a claim that has been given up on. */
  public void raiseEpoch() {
    epoch.incrementAndGet();
  }

  public boolean isLapsed() {
    return lapsed;
  }

  void lapse() {
    lapsed = true;
  }
}
