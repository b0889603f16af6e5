package dev.catbird.internal.store;

import dev.catbird.job.Limits;
import dev.catbird.job.Queue;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Queues' pauses and limits. A change must be part of a transaction, and says whether it was one.
 */
public final class QueueSettings {
  private static final String ALL = "SELECT name, paused, declared, limits FROM cb_queues";
  private static final String ONE = ALL + " WHERE name = ?";

  private static final String CREATE =
      """
      WITH usage AS (INSERT INTO cb_queue_usage (name) VALUES (?) ON CONFLICT DO NOTHING)
      INSERT INTO cb_queues (name) VALUES (?) ON CONFLICT DO NOTHING""";

  private static final String SET =
      """
      UPDATE cb_queues SET %1$s = a.value FROM (SELECT ?::%2$s AS value) a
      WHERE name = ? AND %1$s IS DISTINCT FROM a.value
      RETURNING cb_notify(0, 'queues')""";

  private static final String SET_PAUSED = SET.formatted("paused", "boolean");
  private static final String SET_DECLARED = SET.formatted("declared", "text::bigint[]");
  private static final String SET_OVERRIDE = SET.formatted("override", "text::bigint[]");

  // So that a new global limit counts the jobs that are running already.
  private static final String RECOUNT =
      """
      UPDATE cb_queue_usage u SET jobs = ARRAY(
        SELECT id FROM cb_jobs
        WHERE queue = u.name AND NOT blocked AND due_at <= (SELECT cb_latest_claim())
          AND token IS NOT NULL)
      WHERE name = ? AND (SELECT limits[1] FROM cb_queues WHERE name = u.name) IS NOT NULL""";

  private static final String LOCK_USAGE = "SELECT FROM cb_queue_usage WHERE name = ? FOR UPDATE";

  // So that a new or lowered limit per key holds for the jobs that were let through before it.
  private static final String CLOSE_KEYS =
      """
      UPDATE cb_jobs SET blocked = true WHERE id = ANY (ARRAY(
        SELECT id FROM cb_jobs
        WHERE queue = ? AND key > 'c' AND key < 'd' AND NOT blocked AND token IS NULL
        FOR UPDATE SKIP LOCKED))""";

  private static final String LOCK_GATE =
      "SELECT pg_advisory_xact_lock($$cb_key_hints$$::regclass::oid::int, hashtext(?))";

  // So that a raised limit per key lets more jobs through at once.
  private static final String REVISIT_KEYS =
      """
      WITH RECURSIVE k AS (
        SELECT ?::text AS queue, 'c' COLLATE "C" AS key
        UNION ALL
        SELECT queue, (SELECT min(key) FROM cb_jobs
                       WHERE queue = k.queue AND key > k.key AND key < 'd')
        FROM k WHERE key IS NOT NULL)
      SELECT cb_hint_keys(array_agg(queue), array_agg(key), 0) FROM k WHERE key <> 'c'""";

  private static final String DROP =
      """
      WITH usage AS (DELETE FROM cb_queue_usage WHERE name = ?),
      types AS (DELETE FROM cb_job_types WHERE queue = ?)
      DELETE FROM cb_queues WHERE name = ?""";

  /** {@code limits} are those in force. */
  public record Row(boolean paused, Limits declared, Limits limits) {}

  private QueueSettings() {}

  public static Map<String, Row> all(Session session) {
    return session.list(ALL, row -> Map.entry(row.getString(1), read(row))).stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public static Optional<Row> read(Session session, String queue) {
    return session.first(ONE, QueueSettings::read, queue);
  }

  public static boolean setPaused(Session session, String queue, boolean paused) {
    return set(session, SET_PAUSED, queue, paused);
  }

  public static boolean declare(Session session, Queue queue) {
    return setLimits(session, SET_DECLARED, queue.name(), queue.limits());
  }

  /** Null goes back to the declared limits. */
  public static boolean override(Session session, String queue, @Nullable Limits limits) {
    return setLimits(session, SET_OVERRIDE, queue, limits);
  }

  public static void drop(Session session, String queue) {
    session.execute(DROP, queue, queue, queue);
  }

  private static boolean setLimits(
      Session session, String sql, String queue, @Nullable Limits limits) {
    boolean changed = set(session, sql, queue, limits == null ? null : text(limits));
    if (changed) {
      session.execute(LOCK_USAGE, queue);
      session.execute(RECOUNT, queue);
      session.execute(LOCK_GATE, queue);
      session.execute(CLOSE_KEYS, queue);
      session.execute(REVISIT_KEYS, queue);
    }
    return changed;
  }

  private static boolean set(Session session, String sql, String queue, @Nullable Object value) {
    session.execute(CREATE, queue, queue);
    return session.first(sql, row -> true, value, queue).isPresent();
  }

  private static String text(Limits limits) {
    return Stream.of(limits.globalConcurrency(), limits.keyConcurrency(), limits.rate())
        .map(limit -> limit.isPresent() ? Integer.toString(limit.getAsInt()) : "NULL")
        .collect(
            Collectors.joining(
                ",",
                "{",
                "," + (limits.rate().isPresent() ? Micros.of(limits.ratePeriod()) : "NULL") + "}"));
  }

  private static Row read(ResultSet row) throws SQLException {
    return new Row(row.getBoolean(2), limits(row, 3), limits(row, 4));
  }

  static Limits limits(ResultSet row, int column) throws SQLException {
    Long[] values =
        row.getArray(column) == null ? new Long[4] : (Long[]) row.getArray(column).getArray();
    Limits limits = Limits.none();
    limits = values[0] == null ? limits : limits.withGlobalConcurrency(values[0].intValue());
    limits = values[1] == null ? limits : limits.withKeyConcurrency(values[1].intValue());
    return values[2] == null
        ? limits
        : limits.withRateLimit(values[2].intValue(), Micros.toDuration(values[3]));
  }
}
