package dev.catbird.faultrun;

import java.util.Random;
import java.util.SplittableRandom;

/**
 * The size of a run, which goes on until it has had both its faults and its volume.
 *
 * @param volume jobs, messages and outbox rows in committed batches
 */
record Settings(long seed, int faults, long volume) {
  /** For a run that chooses its faults itself. Try another with {@code -Dfaults.seed=N}. */
  static Settings brief() {
    return new Settings(Long.getLong("faults.seed", 1), 1, 1);
  }

  /** Sized so that the volume is reached at about the time of the last fault. */
  int largestBulk() {
    return (int) Math.max(100, Math.min(Load.ITEMS_PER_BATCH - 1, 2 * volume / faults / 3));
  }

  /** The choices of one part of the run, which no other part's timing changes. */
  static Random random(long seed, String part) {
    return new Random(new SplittableRandom(seed + ((long) part.hashCode() << 32)).nextLong());
  }
}
