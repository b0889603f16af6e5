package dev.catbird.internal.worker;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Keys;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.wake.Wakeups;
import java.util.concurrent.TimeUnit;

/** Decides when a queue's ordering keys are to be opened, and opens them. */
final class Gate {
  private static final long CONTENDED = TimeUnit.MILLISECONDS.toNanos(1);

  /** A hint may have come ahead of its transaction's commit, or stand for throttled ones. */
  private static final long SECOND_LOOK = TimeUnit.MILLISECONDS.toNanos(5);

  private final String queue;
  private final Database database;
  private final Wakeups wakeups;
  private volatile boolean wanted;
  private volatile boolean lookTwice;
  private long againAt = System.nanoTime() + Step.UNTIL_WOKEN;

  Gate(String queue, Database database, Wakeups wakeups) {
    this.queue = queue;
    this.database = database;
    this.wakeups = wakeups;
  }

  void want(boolean twice) {
    if (twice) {
      lookTwice = true;
    }
    wanted = true;
  }

  /** Opens keys if that is due, and answers with the nanoseconds until it next is. */
  long run() {
    if (wanted || System.nanoTime() - againAt >= 0) {
      boolean twice = lookTwice;
      wanted = false;
      lookTwice = false;
      // Stands if the gate throws.
      againAt = System.nanoTime();
      boolean again = database.run(this::open);
      againAt = System.nanoTime() + (again ? CONTENDED : twice ? SECOND_LOOK : Step.UNTIL_WOKEN);
    }
    return Math.max(0, againAt - System.nanoTime());
  }

  private boolean open(Session session) {
    Keys.Opened opened = Keys.open(session, queue);
    wakeups.announceThrottled(session, opened.hints());
    return opened.again();
  }
}
