package dev.catbird.internal.lease;

import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.store.Hint;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One of the things that a runtime runs, in the order in which it is called. */
public interface Part {
  default List<? extends Leaseholder> leaseholders() {
    return List.of();
  }

  List<Loop> loops();

  /** Writes what has to be in the database before the runtime counts as started. */
  default void declare() {}

  default void started() {}

  default void hint(Hint hint) {}

  /** Called every few milliseconds, on a thread that must never wait for the database. */
  default void patrol(long now) {}

  /**
   * In a runtime that is driven by hand: does the next of what is due, on this thread. Says whether
   * that may have made more due for a part that has had its turn.
   */
  default boolean turn() {
    return false;
  }

  /** After a turn that found nothing: how long until this part has work, if it knows of any. */
  default Optional<Duration> untilDue() {
    return Optional.empty();
  }

  /** The shutdown has begun: no more of the user's code is to be started. */
  default void stopTaking() {}

  /** Whether none of the user's code is running. */
  default boolean isIdle() {
    return true;
  }

  /**
   * Interrupts the user's code, and says whether everything has been let go of. Called repeatedly.
   */
  default boolean windDown() {
    return true;
  }

  /** The loops have ended. */
  default void close() throws InterruptedException {}
}
