package dev.catbird.internal.client;

import dev.catbird.error.CatbirdException;

/** Keeps {@link InterruptedException} out of the API, whose exceptions are all unchecked. */
public final class Interrupts {
  /** Something that waits. */
  @FunctionalInterface
  public interface Wait {
    void run() throws InterruptedException;
  }

  private Interrupts() {}

  /** Runs the wait. If it is interrupted, throws with the thread's interrupt still set. */
  public static void unchecked(String doing, Wait wait) {
    try {
      wait.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CatbirdException("The thread was interrupted while " + doing + ".", e);
    }
  }
}
