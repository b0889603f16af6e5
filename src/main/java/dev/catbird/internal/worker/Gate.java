package dev.catbird.internal.worker;

import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Keys;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.wake.Wakeups;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Opens one queue's keys when they may have changed. It has a thread only if the queue has keys.
 */
final class Gate {
  private static final long CONTENDED = TimeUnit.MILLISECONDS.toNanos(1);

  /** A hint may have come ahead of its transaction's commit, or stand for throttled ones. */
  private static final long SECOND_LOOK = TimeUnit.MILLISECONDS.toNanos(5);

  private final String queue;
  private final Database database;
  private final Wakeups wakeups;
  private final Loop loop;
  private final AtomicBoolean lookTwice = new AtomicBoolean();

  Gate(String queue, Shared shared) {
    this.queue = queue;
    this.database = shared.upkeepDatabase();
    this.wakeups = shared.installation().wakeups();
    this.loop = shared.supervisor().loop("keys of " + queue, this::step);
  }

  Loop loop() {
    return loop;
  }

  /** Something says that a key has changed, or is about to. */
  void hinted() {
    lookTwice.set(true);
    changed();
  }

  /** A change to a key has been committed. */
  void changed() {
    loop.start().wake();
  }

  private long step() {
    boolean twice = lookTwice.getAndSet(false);
    if (database.run(this::open)) {
      return CONTENDED;
    }
    return twice ? SECOND_LOOK : Step.UNTIL_WOKEN;
  }

  private boolean open(Session session) {
    Keys.Opened opened = Keys.open(session, queue);
    wakeups.announceThrottled(session, opened.hints());
    return opened.again();
  }
}
