package dev.catbird.faults;

import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;

/** The server's view of the connections in one test's pools. */
final class Sessions {
  private static final String COUNT =
      "SELECT count(*) FROM pg_stat_activity WHERE application_name = ?";

  private Sessions() {}

  static long count(TestDatabase db) {
    return db.queryLong(COUNT, db.schema());
  }

  static void awaitBlocked(TestDatabase db, int count) {
    Wait.until(() -> db.queryLong(COUNT + " AND wait_event_type = 'Lock'", db.schema()) == count);
  }
}
