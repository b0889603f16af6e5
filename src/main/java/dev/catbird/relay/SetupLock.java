package dev.catbird.relay;

import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import java.util.function.Consumer;

/** Lets relays that set up at once take turns: concurrent DDL fails even with IF NOT EXISTS. */
final class SetupLock {
  private static final String LOCK =
      "SELECT pg_advisory_xact_lock(hashtext('catbird relay setup'))";

  private SetupLock() {}

  static void holding(Database database, Consumer<Session> work) {
    database.atomically(
        Sessions.withoutResult(
            session -> {
              session.execute(LOCK);
              work.accept(session);
            }));
  }
}
