package dev.catbird.internal.store;

import dev.catbird.stream.CursorStatus;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Named positions, as readers and operators use them. */
public final class Cursors {
  private static final String POSITION =
      """
      SELECT coalesce((SELECT position FROM cb_cursors WHERE name = ?), pruned_through)
      FROM cb_stream WHERE id""";

  // A new cursor stands before the oldest message, so only a page from there or before makes one.
  private static final String ADVANCE =
      """
      WITH a AS (SELECT ?::text AS name, ?::bigint AS target, nullif(?::bigint, -1) AS expected),
      moved AS (
        INSERT INTO cb_cursors AS c (name, position)
        SELECT name, target FROM a
        WHERE (SELECT coalesce(expected <= pruned_through AND target >= pruned_through,
                               target > pruned_through) FROM cb_stream WHERE id)
           OR EXISTS (SELECT FROM cb_cursors WHERE name = (SELECT name FROM a))
        ON CONFLICT (name) DO UPDATE SET position = excluded.position
        WHERE c.patterns IS NULL
          AND coalesce(c.position = (SELECT expected FROM a), c.position < excluded.position)
        RETURNING name)
      SELECT EXISTS (SELECT FROM moved),
             EXISTS (SELECT FROM cb_cursors WHERE name = (SELECT name FROM a) AND patterns IS NOT NULL)""";

  // Keeps retention from passing the position that a subscription is about to be set back to.
  private static final String HOLD_RETENTION =
      "SELECT pruned_through FROM cb_stream WHERE id FOR SHARE";

  private static final String MOVE =
      "UPDATE cb_cursors SET position = ?, failures = 0, error = NULL WHERE name = ? RETURNING position";

  private static final String DELETE =
      """
      DELETE FROM cb_cursors c
      WHERE name = ? AND (SELECT id FROM cb_workers WHERE id = c.holder AND NOT lapsed) IS NULL
      RETURNING position""";

  private static final String EXISTS = "SELECT EXISTS (SELECT FROM cb_cursors WHERE name = ?)";

  private static final String LIST =
      """
      SELECT name, position, (SELECT max(last_position) FROM cb_runs) - position,
             coalesce(patterns, '{}'), (SELECT process FROM cb_workers WHERE id = c.holder AND NOT lapsed),
             failures, error,
             ARRAY(SELECT id FROM cb_job_results
                   WHERE c.patterns IS NOT NULL AND queue = ? || c.name AND type = ? || c.name
                     AND state = 'FAILED'
                   ORDER BY grouped, ended_at LIMIT 100)
      FROM cb_cursors c ORDER BY name""";

  private record Status(
      String name,
      long position,
      long lag,
      List<String> patterns,
      Optional<String> holder,
      int failures,
      Optional<String> error,
      List<Long> failedJobs)
      implements CursorStatus {
    @Override
    public boolean isSubscription() {
      return !patterns.isEmpty();
    }
  }

  private Cursors() {}

  public static long position(Session session, String name) {
    return session.longs(POSITION, name).get(0);
  }

  /** Moves a plain cursor from {@code expected} or, without that, from anywhere before. */
  public static boolean advance(Session session, String name, OptionalLong expected, long target) {
    return session.one(
        ADVANCE,
        row -> {
          if (row.getBoolean(2)) {
            throw new IllegalStateException(
                "\"%s\" is a subscription, which only its consumer acknowledges. Use another name, or moveCursor."
                    .formatted(name));
          }
          return row.getBoolean(1);
        },
        name,
        target,
        expected.orElse(-1));
  }

  /** Must be part of a transaction. Answers with the position that retention has reached. */
  public static long holdRetention(Session session) {
    return session.longs(HOLD_RETENTION).get(0);
  }

  /** Says whether there was such a cursor. */
  public static boolean move(Session session, String name, long position) {
    return !session.longs(MOVE, position, name).isEmpty();
  }

  /** Says whether there was such a cursor. */
  public static boolean delete(Session session, String name) {
    boolean deleted = !session.longs(DELETE, name).isEmpty();
    if (!deleted && session.test(EXISTS, name)) {
      throw new IllegalStateException(
          "Subscription \"%s\" is being consumed, and would start anew. Stop its runtimes first."
              .formatted(name));
    }
    return deleted;
  }

  public static List<CursorStatus> list(Session session) {
    return session.list(
        LIST,
        row ->
            new Status(
                row.getString(1),
                row.getLong(2),
                row.getLong(3),
                List.of((String[]) row.getArray(4).getArray()),
                Optional.ofNullable(row.getString(5)),
                row.getInt(6),
                Optional.ofNullable(row.getString(7)),
                Columns.readLongs(row, 8)),
        Subscriptions.QUEUE_PREFIX,
        Subscriptions.QUEUE_PREFIX);
  }
}
