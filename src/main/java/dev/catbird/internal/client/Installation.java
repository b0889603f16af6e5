package dev.catbird.internal.client;

import dev.catbird.internal.store.Database;
import dev.catbird.internal.wake.Wakeups;

/** What one {@code Catbird} shares with its views of transactions and with its runtimes. */
public record Installation(
    Database database, Payloads payloads, Wakeups wakeups, JobWatch watch, Sequencer sequencer) {
  public Installation(Database database, Payloads payloads) {
    this(database, payloads, new Wakeups());
  }

  private Installation(Database database, Payloads payloads, Wakeups wakeups) {
    this(database, payloads, wakeups, new JobWatch(database), new Sequencer(database, wakeups));
  }

  /** Ends the threads that waiting callers have started. */
  public void close() {
    watch.close();
    sequencer.close();
  }
}
