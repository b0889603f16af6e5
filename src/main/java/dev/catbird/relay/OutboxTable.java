package dev.catbird.relay;

import dev.catbird.internal.store.Session;
import dev.catbird.job.Count;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The statements on an outbox that exists, and on the table of its routes. */
final class OutboxTable {
  private static final int BATCH_BYTES = 16 << 20;
  private static final int COUNTED = 10_000;

  // One relay at a time turns rows into jobs, so an aggregate's jobs are in the order of its rows.
  // The lock comes after the snapshot, which is safe: rows that its last holder took are skipped.
  private static final String TAKE =
      """
      DELETE FROM %1$s WHERE (SELECT pg_try_advisory_xact_lock(%2$d, 0)) AND id <= (
        SELECT max(id) FROM (
          SELECT id, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS before
          FROM %1$s ORDER BY id LIMIT ?) head
        WHERE before < ?)
      RETURNING id, event_id, aggregate_type, aggregate_id, event_type, created_at, headers, payload""";

  private static final String BACKLOG =
      """
      SELECT (SELECT count(*) FROM (SELECT FROM %1$s ORDER BY id LIMIT ?) head),
             (SELECT max(id) - min(id) + 1 FROM %1$s)""";

  private static final String ROUTES = "SELECT publisher, event_types, bundles FROM %s";

  private static final String SAVE_ROUTE =
      """
      INSERT INTO %s VALUES (?, ?::text[], ?)
      ON CONFLICT (publisher) DO UPDATE SET event_types = excluded.event_types, bundles = excluded.bundles""";

  private static final String DELETE_ROUTE = "DELETE FROM %s WHERE publisher = ? RETURNING true";
  private static final String AWAIT_TURN = "SELECT pg_advisory_xact_lock(?, 0)";

  @SuppressWarnings("ArrayRecordComponent")
  private record Row(long id, String[] event) {}

  private final TableName name;
  private final String routes;
  private final String take;

  OutboxTable(TableName name) {
    this.name = name;
    this.routes = routesOf(name).sql();
    this.take = TAKE.formatted(name.sql(), lockKey(name));
  }

  static TableName routesOf(TableName outbox) {
    return outbox.sibling("routes");
  }

  /** The first half of the table's advisory locks. By name, so that it outlasts a restore. */
  static int lockKey(TableName outbox) {
    return outbox.sql().hashCode() & Integer.MAX_VALUE;
  }

  /** Where the table's trigger says that it has new rows. */
  static String channel(TableName outbox) {
    return "catbird_outbox_" + lockKey(outbox);
  }

  TableName name() {
    return name;
  }

  /**
   * Removes the oldest rows, in a transaction that is to turn them into jobs. It takes none while
   * another relay does, and that one looks again afterwards.
   */
  List<String[]> take(Session session, int limit) {
    return session.list(take, OutboxTable::read, limit, BATCH_BYTES).stream()
        .sorted(Comparator.comparingLong(Row::id))
        .map(Row::event)
        .toList();
  }

  Count backlog(Session session) {
    return session.one(
        BACKLOG.formatted(name.sql()),
        row ->
            row.getLong(1) <= COUNTED
                ? new Count(row.getLong(1), true)
                : new Count(row.getLong(2), false),
        COUNTED + 1);
  }

  List<Routing> routes(Session session) {
    return session.list(
        ROUTES.formatted(routes),
        row ->
            new Routing(
                row.getString(1),
                List.of((String[]) row.getArray(2).getArray()),
                row.getBoolean(3)));
  }

  void save(Session session, Routing route) {
    session.execute(
        SAVE_ROUTE.formatted(routes),
        route.publisher(),
        route.eventTypes().toArray(String[]::new),
        route.bundles());
  }

  /** Waits for a relay that has read the route to commit, so that no job follows. */
  boolean deleteRoute(Session session, String publisher) {
    session.execute(AWAIT_TURN, lockKey(name));
    return session.first(DELETE_ROUTE.formatted(routes), row -> true, publisher).isPresent();
  }

  private static Row read(ResultSet row) throws SQLException {
    return new Row(
        row.getLong(1),
        StoredEvent.of(
            row.getString(2),
            row.getString(3),
            row.getString(4),
            row.getString(5),
            row.getObject(6, OffsetDateTime.class).toInstant(),
            Objects.requireNonNullElse(row.getString(7), StoredEvent.NONE),
            row.getString(8)));
  }
}
