package dev.catbird.internal.lease;

/** A row in {@code cb_workers}. Once it has lapsed, its holder goes on under a new one. */
public final class Lease {
  private final long workerId;
  private long epoch;
  private volatile boolean lapsed;

  public Lease(long workerId) {
    this.workerId = workerId;
  }

  public long workerId() {
    return workerId;
  }

  public long epoch() {
    return epoch;
  }

  /** Called by the one thread that claims, to shut out a claim that it has given up on. */
  public void raiseEpoch() {
    epoch++;
  }

  public boolean isLapsed() {
    return lapsed;
  }

  void lapse() {
    lapsed = true;
  }
}
