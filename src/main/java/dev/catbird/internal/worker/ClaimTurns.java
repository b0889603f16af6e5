package dev.catbird.internal.worker;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Lets a few of a runtime's queues claim at once. Hundreds would take the whole pool from the
 * application and the settler, and split the memory for payloads into tiny claims.
 */
final class ClaimTurns {
  private static final int AT_ONCE = 4;

  private final Semaphore turns = new Semaphore(AT_ONCE, true);
  private volatile long lastEnded = System.nanoTime();

  long inTurn(LongSupplier claim) {
    boolean hasTurn = await();
    try {
      return claim.getAsLong();
    } finally {
      if (hasTurn) {
        lastEnded = System.nanoTime();
        turns.release();
      }
    }
  }

  /** Gives up when no claim ends for a second, so that those which hang stop no other queue. */
  private boolean await() {
    try {
      long before;
      do {
        before = lastEnded;
        if (turns.tryAcquire(1, TimeUnit.SECONDS)) {
          return true;
        }
      } while (lastEnded != before);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }
}
