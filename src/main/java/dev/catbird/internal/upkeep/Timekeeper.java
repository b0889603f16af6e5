package dev.catbird.internal.upkeep;

import dev.catbird.error.DatabaseException;
import dev.catbird.internal.lease.Part;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Pulls;
import dev.catbird.internal.store.SqlErrors;
import dev.catbird.internal.store.Timers;
import java.util.List;

/** A runtime's part in timers and lapsed pull claims, of any queue. The scout says when. */
public final class Timekeeper implements Part {
  private final Loop loop;

  public Timekeeper(Database database, Supervisor supervisor) {
    this.loop = supervisor.loop("timers", () -> pass(database) ? 0 : Step.UNTIL_WOKEN);
  }

  /** Says whether more may be due. */
  public static boolean pass(Database database) {
    boolean more = database.atomically(Pulls::lapse);
    more |= database.atomically(session -> Timers.fire(session, false));
    try {
      more |= database.atomically(session -> Timers.fire(session, true));
    } catch (DatabaseException e) {
      // Removing a triggered job waits for whoever holds the stream's retention back. It can wait.
      if (!SqlErrors.isContention(e)) {
        throw e;
      }
    }
    return more;
  }

  @Override
  public List<Loop> loops() {
    return List.of(loop);
  }

  @Override
  public boolean turn() {
    loop.turnIfWoken();
    return false;
  }

  @Override
  public void hint(Hint hint) {
    if (hint == Hint.Other.TIMERS) {
      loop.wake();
    }
  }
}
