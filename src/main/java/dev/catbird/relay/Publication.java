package dev.catbird.relay;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.SchemaException;
import dev.catbird.internal.store.Session;
import java.util.List;
import java.util.OptionalLong;

/** What logical replication needs of the server. */
final class Publication {
  private static final String OBSTACLES =
      """
      SELECT fix FROM (VALUES
        (current_setting('wal_level') = 'logical', 'set wal_level = logical and restart the server'),
        (current_setting('max_replication_slots') <> '0', 'raise max_replication_slots and restart the server'),
        (current_setting('max_wal_senders') <> '0', 'raise max_wal_senders and restart the server')
      ) AS needs (met, fix) WHERE NOT met""";

  private static final String EXISTS =
      "SELECT EXISTS (SELECT FROM pg_publication WHERE pubname = ?)";

  private static final String COVERS =
      """
      SELECT EXISTS (
        SELECT FROM pg_publication_tables JOIN pg_publication USING (pubname)
        WHERE pubname = ? AND schemaname = ? AND tablename = ? AND pubinsert)""";

  private static final String CREATE =
      "CREATE PUBLICATION %s FOR TABLE %s WITH (publish = 'insert')";

  private static final String ADD = "ALTER PUBLICATION %s ADD TABLE %s";

  private static final String LAG =
      """
      SELECT (pg_current_wal_lsn() - confirmed_flush_lsn)::bigint FROM pg_replication_slots
      WHERE slot_name = ? AND confirmed_flush_lsn IS NOT NULL""";

  private static final String DEFAULT_SLOT =
      "SELECT 'catbird_' || left(md5(current_database() || ' ' || ?), 16)";

  private static final String SLOT_IS_FOREIGN =
      """
      SELECT EXISTS (SELECT FROM pg_replication_slots
                     WHERE slot_name = ? AND NOT (temporary AND database = current_database()) IS TRUE)""";

  private Publication() {}

  static Cdc withSlot(Session session, Cdc cdc, TableName table) {
    return cdc.withDefaultSlot(session.one(DEFAULT_SLOT, row -> row.getString(1), table.sql()));
  }

  /** Creates the publication, or adds the table to it, unless it has the table already. */
  static void ensure(Session session, Cdc cdc, TableName table) {
    requireServerSettings(session);
    if (session.test(SLOT_IS_FOREIGN, cdc.slot())) {
      throw new CatbirdException(
          "The replication slot \"%s\" is permanent or another database's, and the relay makes a temporary one. Choose another name or, if nothing uses it, run SELECT pg_drop_replication_slot('%<s')."
              .formatted(cdc.slot()));
    }
    if (covers(session, cdc, table)) {
      return;
    }
    String statement = session.test(EXISTS, cdc.publication()) ? ADD : CREATE;
    try {
      session.execute(statement.formatted(TableName.quote(cdc.publication()), table.sql()));
    } catch (DatabaseException e) {
      throw new SchemaException(
          "No publication \"%s\" has the inserts of %s, and none could be made. Run catbird setup --cdc as the table's owner. %s"
              .formatted(cdc.publication(), table, e.getMessage()),
          e);
    }
  }

  static OptionalLong lag(Session session, Cdc cdc) {
    return session.list(LAG, row -> row.getLong(1), cdc.slot()).stream()
        .mapToLong(Long::longValue)
        .findFirst();
  }

  private static boolean covers(Session session, Cdc cdc, TableName table) {
    return session.test(COVERS, cdc.publication(), table.schema(), table.table());
  }

  static void requireServerSettings(Session session) {
    List<String> fixes = session.list(OBSTACLES, row -> row.getString(1));
    if (!fixes.isEmpty()) {
      throw new CatbirdException(
          "The server does not allow CDC: %s. Or use polling, which needs none of that."
              .formatted(String.join("; ", fixes)));
    }
  }
}
