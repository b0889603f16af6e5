package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What time does to jobs that nobody is running: expiry, unparking, dropping, lapsed pulls. */
public final class Timers {
  private static final int BATCH = 200;

  private static final String DROP =
      """
      WITH payloads AS (DELETE FROM cb_messages WHERE id = ANY (?::bigint[]))
      INSERT INTO cb_timers VALUES (cb_now() + interval '1 minute', 'drop', ?::bigint[])""";

  private static final String TAKE =
      """
      DELETE FROM cb_timers WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM cb_timers WHERE due_at <= cb_now() AND (action = 'drop') = ?
        ORDER BY due_at LIMIT ?
        FOR UPDATE SKIP LOCKED))
      RETURNING action, jobs""";

  // Those that can be locked, and those that cannot. A claim notices by itself that a job expired.
  private static final String LOCK_UNCLAIMED =
      """
      WITH idle AS MATERIALIZED (
        SELECT id FROM cb_jobs WHERE id = ANY (?::bigint[]) AND token IS NULL
          AND CASE WHEN ? THEN NOT may_have_run AND expires_at <= cb_now() ELSE parked END),
      locked AS MATERIALIZED (
        SELECT id FROM cb_jobs WHERE id = ANY (ARRAY(SELECT id FROM idle)) AND token IS NULL
        ORDER BY id FOR UPDATE SKIP LOCKED),
      later AS (
        INSERT INTO cb_timers SELECT cb_now() + interval '1 second', ?, array_agg(id)
        FROM (SELECT id FROM idle EXCEPT SELECT id FROM locked) s HAVING count(*) > 0)
      SELECT id FROM locked""";

  private static final String DROPPABLE =
      """
      SELECT id FROM cb_job_results r WHERE id = ANY (?::bigint[]) AND workflow_id IS NULL
        AND NOT (SELECT coalesce(bool_or(kind = 'j'), false) FROM cb_keys WHERE holder = r.id)
      FOR UPDATE SKIP LOCKED""";

  private Timers() {}

  static void drop(Session session, long[] jobs) {
    session.execute(DROP, jobs, jobs);
  }

  /**
   * Fires the timers that drop jobs, or the others, in a transaction. Says whether more may be due.
   */
  public static boolean fire(Session session, boolean drops) {
    Map<String, List<Long>> due = new TreeMap<>();
    int fired =
        session
            .list(
                TAKE,
                row ->
                    due.computeIfAbsent(row.getString(1), action -> new ArrayList<>())
                        .addAll(Columns.readLongs(row, 2)),
                drops,
                BATCH)
            .size();
    due.forEach(
        (action, jobs) -> {
          long[] ids = Columns.longs(jobs);
          switch (action) {
            case "expire" ->
                Settlements.endUnclaimed(
                    session, session.longs(LOCK_UNCLAIMED, ids, true, action), JobState.EXPIRED);
            case "unpark" -> Keys.park(session, session.longs(LOCK_UNCLAIMED, ids, false, action));
            default -> JobRemoval.jobs(session, Columns.longs(session.longs(DROPPABLE, ids)));
          }
        });
    return fired == BATCH;
  }
}
