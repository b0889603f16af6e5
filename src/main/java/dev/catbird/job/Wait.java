package dev.catbird.job;

import java.time.Instant;
import java.util.Optional;

/** Something that a {@code WAITING} job waits for. */
public sealed interface Wait {
  /**
   * Its turn within an ordering, concurrency or unique key.
   *
   * @param job the job whose turn it is, which may be a failed one that holds the key; or the
   *     waiting job itself, in the moment before it is let through
   */
  record ForKey(String key, long job) implements Wait {}

  /** Another job of its workflow to end. */
  record ForJob(long job) implements Wait {}

  /**
   * A signal.
   *
   * @param deadline when the job runs without it; empty if it has none, or until its dependencies
   *     have ended
   */
  record ForSignal(String name, Optional<Instant> deadline) implements Wait {}

  /** As a compensation: its workflow to fail. If that completes, the job is removed. */
  record ForFailure(long workflow) implements Wait {}
}
