package dev.catbird.internal.lease;

import dev.catbird.internal.store.Heartbeats;

/** A queue or subscription in one runtime. */
public interface Leaseholder {
  Heartbeats.Terms terms();

  Lease lease();

  void leased(Lease next);

  /** False lets the lease lapse, so that another process takes over. */
  default boolean wantsLease() {
    return true;
  }

  /** What was held under the lease is another process's by now. */
  void lapsed();

  /** At shutdown: whether nothing is left under the lease for others to take over. */
  boolean ownsNothing();
}
