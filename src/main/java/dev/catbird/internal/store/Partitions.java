package dev.catbird.internal.store;

import dev.catbird.error.DatabaseException;
import dev.catbird.job.Queue;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Retention by whole partitions, in a schema that has them. The steps are in partitioned.sql. */
public final class Partitions {
  // Sorted, so that two runtimes which start together cannot deadlock.
  private static final String DECLARE =
      """
      INSERT INTO cb_retentions (queue, keep)
      SELECT queue, cb_interval(keep) FROM unnest(?::text[], ?::bigint[]) AS a (queue, keep)
      ORDER BY queue COLLATE "C"
      ON CONFLICT (queue) DO UPDATE SET keep = excluded.keep""";

  private static final String TURN = "SELECT cb_turn_parts()";

  // A partition that has not gone a minute after its time is left to deletion by the row.
  private static final String SPARED_FROM =
      """
      SELECT queue, cb_micros(least(cb_now() - cb_interval(a.keep), (
        SELECT min(opened_at) FROM cb_parts p
        WHERE state >= 'closed' AND NOT results_gone AND p.keep <= cb_interval(a.keep) + interval '1 minute'
          AND closed_at + cb_interval(a.keep) + interval '1 minute' > cb_now())))
      FROM unnest(?::text[], ?::bigint[]) AS a (queue, keep)""";

  private Partitions() {}

  /** Records these queues' retentions, for whichever runtime sweeps a partition. */
  public static void declare(Session session, List<Queue> queues) {
    session.execute(DECLARE, Columns.texts(queues, Queue::name), retentions(queues));
  }

  /** Takes one step, and says whether another may follow at once. */
  public static boolean turn(Database database) {
    try {
      return database.run(session -> session.test(TURN));
    } catch (DatabaseException e) {
      // A row that must be moved is locked, or has just changed. It can wait.
      if (SqlErrors.isContention(e)) {
        return false;
      }
      throw e;
    }
  }

  /**
   * By queue, the time in microseconds after which completed jobs are not deleted one by one, since
   * they will go with their partition. A time, not an age: it must not move during a long pass.
   */
  public static Map<String, Long> sparedFrom(Session session, List<Queue> queues) {
    return session
        .list(
            SPARED_FROM,
            row -> Map.entry(row.getString(1), row.getLong(2)),
            Columns.texts(queues, Queue::name),
            retentions(queues))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static long[] retentions(List<Queue> queues) {
    return Columns.longs(queues, queue -> Micros.of(queue.retention()));
  }
}
