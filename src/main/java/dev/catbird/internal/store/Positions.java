package dev.catbird.internal.store;

import java.time.Instant;

/** Gives positions, and says where the stream begins and ends. */
public final class Positions {
  private static final String SEQUENCE =
      "SELECT last, given, more, unindexed FROM cb_give_positions()";
  private static final String LAST = "SELECT max(last_position) FROM cb_runs";
  private static final String MAY_LAG =
      "SELECT current_setting('transaction_isolation') <> 'read committed' OR pg_is_in_recovery()";

  private static final String PRUNED_THROUGH = "SELECT pruned_through FROM cb_stream WHERE id";

  // Positions are in the order of commits, so the first message published at or after a time is in
  // the first run that reaches that time, though not always at its start.
  private static final String BEFORE_TIME =
      """
      WITH run AS MATERIALIZED (
        SELECT last_position FROM cb_runs WHERE newest >= cb_time(?)
        ORDER BY newest, last_position LIMIT 1)
      SELECT coalesce(
        (SELECT min(cb_entry_position(p.last_position, p.span, entry)) - 1
         FROM cb_positions p, unnest(p.entries) AS entry
         WHERE p.prefix = 0 AND p.last_position = (SELECT last_position FROM run)
           AND (SELECT created_at FROM cb_messages WHERE id = cb_entry_id(entry)) >= cb_time(?)),
        (SELECT pruned_through FROM cb_stream WHERE id AND EXISTS (SELECT FROM run)),
        (SELECT max(last_position) FROM cb_runs))""";

  /** The stream's end after a pass, how many positions it gave, and whether it left some. */
  public record Pass(long last, int given, boolean more, long unindexed) {}

  private Positions() {}

  /** Only on Catbird's own connections: in a user's transaction its lock would stall everyone. */
  public static Pass sequence(Database database) {
    return database.run(
        session ->
            session.one(
                SEQUENCE,
                row -> new Pass(row.getLong(1), row.getInt(2), row.getBoolean(3), row.getLong(4))));
  }

  /** Extends the topic index if a pass has left it a block behind. Says whether more is left. */
  public static boolean index(Database database, Pass pass) {
    return pass.unindexed() >= TopicIndex.SMALLEST_BLOCK
        && database.atomically(TopicIndex::extend)
        && pass.unindexed() > TopicIndex.MOST_PER_PASS;
  }

  public static long last(Session session) {
    return session.longs(LAST).get(0);
  }

  /** Whether positions may have been given that this session cannot see yet. */
  public static boolean mayLag(Session session) {
    return session.one(MAY_LAG, row -> row.getBoolean(1));
  }

  public static long prunedThrough(Session session) {
    return session.longs(PRUNED_THROUGH).get(0);
  }

  /** The position to read after, to get every kept message published at or after this time. */
  public static long before(Session session, Instant time) {
    return session.longs(BEFORE_TIME, Micros.of(time), Micros.of(time)).get(0);
  }
}
