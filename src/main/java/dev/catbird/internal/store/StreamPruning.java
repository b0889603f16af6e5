package dev.catbird.internal.store;

import java.time.Duration;
import java.util.List;

/** Retention on the stream: whole runs, oldest first, a few thousand messages at a time. */
public final class StreamPruning {
  // Read-only, so that an idle pass writes nothing.
  private static final String THROUGH =
      """
      SELECT max(last_position) FROM (
        SELECT last_position, first_position, newest FROM cb_runs
        WHERE last_position > (SELECT pruned_through FROM cb_stream WHERE id)
        ORDER BY last_position LIMIT 2000) r
      WHERE first_position <= (SELECT pruned_through + 2000 FROM cb_stream WHERE id)
        AND newest <= cb_now() - cb_interval(?)
        AND last_position <= ALL (SELECT position FROM cb_cursors WHERE patterns IS NOT NULL)""";

  private static final String LOCK = "SELECT pruned_through FROM cb_stream WHERE id FOR UPDATE";

  private static final String PRUNE =
      """
      WITH a AS (SELECT ?::bigint AS after, ?::bigint AS through),
      roots AS (
        DELETE FROM cb_positions
        WHERE prefix = 0 AND last_position > (SELECT after FROM a)
          AND last_position <= (SELECT through FROM a)
        RETURNING entries),
      old AS MATERIALIZED (SELECT cb_entry_id(unnest(entries)) AS id FROM roots),
      blocks AS (
        DELETE FROM cb_blocks WHERE last_position <= (SELECT through FROM a) RETURNING *),
      prefixes AS (
        DELETE FROM cb_positions
        WHERE prefix = ANY (ARRAY(SELECT unnest(prefixes) FROM blocks))
          AND last_position >= (SELECT min(last_position) FROM blocks)
          AND last_position <= (SELECT through FROM a)),
      keys AS (DELETE FROM cb_keys WHERE holder = ANY (ARRAY(SELECT id FROM old))),
      messages AS (
        DELETE FROM cb_messages WHERE topic IS NOT NULL AND id = ANY (ARRAY(
          SELECT id FROM old EXCEPT
          SELECT message_id FROM cb_message_uses WHERE message_id = ANY (ARRAY(SELECT id FROM old))))),
      runs AS (
        DELETE FROM cb_runs
        WHERE last_position >= (SELECT after FROM a) AND last_position < (SELECT through FROM a))
      UPDATE cb_stream SET pruned_through = (SELECT through FROM a) WHERE id""";

  // For the last job that shared a message which has left the stream.
  private static final String RELEASE =
      """
      WITH a AS (SELECT * FROM unnest(?::bigint[], ?::bigint[], ?::bigint[]) AS a (job, message, position)),
      uses AS (
        DELETE FROM cb_message_uses
        WHERE message_id = ANY (ARRAY(SELECT message FROM a)) AND (job_id IN (SELECT job FROM a)) IS TRUE
        RETURNING message_id, job_id)
      DELETE FROM cb_messages WHERE id = ANY (ARRAY(
        SELECT message FROM a WHERE position <= ?
        EXCEPT
        SELECT message_id FROM (
          SELECT message_id, job_id FROM cb_message_uses
          WHERE message_id = ANY (ARRAY(SELECT message FROM a))
          EXCEPT SELECT * FROM uses) kept))""";

  /** A removed job that shared a message. */
  record Use(long job, long message, long position) {}

  private StreamPruning() {}

  /** Removes the next batch of messages older than {@code age}, and says how many that was. */
  public static long next(Database database, Duration age) {
    if (database.run(session -> through(session, age)) == 0) {
      return 0;
    }
    return database.atomically(
        session -> {
          long after = session.longs(LOCK).get(0);
          // Asked again under the lock, since a subscription may have been set back meanwhile.
          long through = through(session, age);
          if (through == 0) {
            return 0L;
          }
          session.execute(PRUNE, after, through);
          return through - after;
        });
  }

  /** Under retention's lock, or each side would leave a message for the other to remove. */
  static void release(Session session, List<Use> uses) {
    long prunedThrough = session.longs(LOCK).get(0);
    session.execute(
        RELEASE,
        Columns.longs(uses, Use::job),
        Columns.longs(uses, Use::message),
        Columns.longs(uses, Use::position),
        prunedThrough);
  }

  private static long through(Session session, Duration age) {
    return session.longs(THROUGH, Micros.of(age)).get(0);
  }
}
