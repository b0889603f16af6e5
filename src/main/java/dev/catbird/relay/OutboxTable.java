package dev.catbird.relay;

import dev.catbird.internal.store.Session;
import dev.catbird.job.Count;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The statements on an outbox that exists, and on the table of its routes. */
final class OutboxTable {
  /**
   * The more a batch holds, the more events share a job; but it is in memory several times over.
   */
  private static final long BATCH_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 16, 64 << 20);

  private static final int COUNTED = 10_000;

  // One relay at a time turns rows into jobs, so an aggregate's jobs are in the order of its rows.
  // The lock comes after the snapshot, which is safe: rows that its last holder took are skipped.
  // A row that is too large never leaves the server.
  private static final String TAKE =
      """
      WITH batch AS MATERIALIZED (
        SELECT max(id) AS last, max(size) > %4$d AS has_oversized FROM (
          SELECT id, size, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS before
          FROM %1$s WHERE (SELECT pg_try_advisory_xact_lock(%2$d, 0)) ORDER BY id LIMIT ?) head
        WHERE before < ?),
      kept AS (
        INSERT INTO %3$s
        SELECT id, event_id, aggregate_type, aggregate_id, event_type, payload, headers, created_at FROM %1$s
        WHERE (SELECT has_oversized FROM batch) AND id <= (SELECT last FROM batch) AND size > %4$d
        ON CONFLICT DO NOTHING)
      DELETE FROM %1$s WHERE id <= (SELECT last FROM batch)
      RETURNING id, event_id, created_at, size > %4$d,
        CASE WHEN size <= %4$d THEN aggregate_type ELSE left(aggregate_type, 1000) END,
        CASE WHEN size <= %4$d THEN aggregate_id ELSE left(aggregate_id, 100000) END,
        CASE WHEN size <= %4$d THEN event_type ELSE left(event_type, 1000) END,
        CASE WHEN size <= %4$d THEN headers END, CASE WHEN size <= %4$d THEN payload END""";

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
    this.take =
        TAKE.formatted(name.sql(), lockKey(name), oversizedOf(name).sql(), StoredEvent.LARGEST);
  }

  static TableName routesOf(TableName outbox) {
    return outbox.sibling("routes");
  }

  /** Where rows that are too large to relay are kept. */
  static TableName oversizedOf(TableName outbox) {
    return outbox.sibling("oversized");
  }

  /** The first half of the table's advisory locks. By name, so that it outlasts a restore. */
  static int lockKey(TableName outbox) {
    return outbox.sql().hashCode() & Integer.MAX_VALUE;
  }

  /** Where the table's trigger says that it has new rows. */
  static String channel(TableName outbox) {
    return "catbird_outbox_" + lockKey(outbox);
  }

  QueueNames queueNames() {
    return new QueueNames(name.toString());
  }

  TableName name() {
    return name;
  }

  /**
   * Removes the oldest rows, in a transaction that is to turn them into jobs. It takes none while
   * another relay does, and that one looks again afterwards.
   */
  List<String[]> take(Session session, int limit) {
    return session.list(take, this::read, limit, BATCH_BYTES).stream()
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

  private Row read(ResultSet row) throws SQLException {
    long id = row.getLong(1);
    String headers =
        row.getBoolean(4)
            ? StoredEvent.headers(Map.of("row", oversizedOf(name) + " " + row.getString(2)))
            : row.getString(8);
    return new Row(
        id,
        StoredEvent.of(
            row.getString(2),
            row.getString(5),
            row.getString(6),
            row.getString(7),
            row.getObject(3, OffsetDateTime.class).toInstant(),
            Objects.requireNonNullElse(headers, StoredEvent.NONE),
            Objects.requireNonNullElse(row.getString(9), StoredEvent.NONE)));
  }
}
