package dev.catbird.internal.client;

import dev.catbird.internal.store.Database;
import dev.catbird.internal.wake.Wakeups;

/** What one {@code Catbird} shares with its views of transactions and with its runtimes. */
public record Installation(Database database, Payloads payloads, Wakeups wakeups, JobWatch watch) {
  public Installation(Database database, Payloads payloads) {
    this(database, payloads, new Wakeups(), new JobWatch(database));
  }
}
