package dev.catbird.internal.worker;

/** A queue's row in {@code cb_workers}. Once it has lapsed, the queue goes on under a new one. */
final class Lease {
  final long workerId;

  /** Raised by the claim loop, to shut out a claim that it has given up on. */
  long epoch;

  volatile boolean lapsed;

  Lease(long workerId) {
    this.workerId = workerId;
  }
}
