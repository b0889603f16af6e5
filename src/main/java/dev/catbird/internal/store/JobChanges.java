package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Changes that an operator makes to a job. Each says whether, or for how many, the state allowed
 * it. Those for many jobs must be part of a transaction.
 */
public final class JobChanges {
  private static final String CANCEL = "SELECT cb_cancel_job(?)";
  private static final String CANCEL_RUNNING =
      "SELECT cb_cancel_job(id) FROM cb_jobs WHERE id = ANY (?::bigint[])";
  private static final String UNPACK = "SELECT cb_unpack(?::bigint[])";
  private static final String RETRY = "SELECT cb_retry_jobs(?::bigint[]) > 0";

  // A compensation that ended before it joined its workflow names that only in its wait.
  private static final String RETRIABLE =
      """
      SELECT id, grouped, coalesce(workflow_id, (SELECT workflow_id FROM cb_waits WHERE job_id = r.id), 0)
      FROM cb_job_results r WHERE id = ANY (?::bigint[]) AND state::text <> 'COMPLETED' ORDER BY id""";

  private static final String MAY_REJOIN =
      "SELECT verdict IS NULL AND state IS NULL FROM cb_workflows WHERE id = ? FOR NO KEY UPDATE";

  // The lock keeps the resolver from beginning compensations between this check and the retry.
  private static final String MAY_RETRY =
      """
      SELECT CASE WHEN verdict IS NULL THEN NOT cancelled ELSE ? > last_original
                  OR EXISTS (SELECT FROM cb_waits WHERE job_id = ? AND compensation) END
             AND NOT EXISTS (SELECT FROM cb_workflow_cancels WHERE workflow_id = w.id)
      FROM cb_workflows w WHERE id = ? FOR NO KEY UPDATE""";

  private static final String ENDED_BY_DEPENDENCY =
      """
      SELECT job_id, dependencies FROM cb_waits WHERE workflow_id = ? AND ended_by IS NOT NULL
      ORDER BY job_id + 0""";

  private static final String REOPEN =
      "UPDATE cb_workflows SET state = NULL, ended_at = NULL WHERE id = ?";

  private static final String LOCK_UNCLAIMED =
      "SELECT id FROM cb_jobs WHERE id = ANY (?::bigint[]) AND token IS NULL ORDER BY id FOR UPDATE";

  private static final String SET_DUE =
      """
      WITH moved AS (
        UPDATE cb_jobs j SET due_at = %s
        WHERE id = ANY (?::bigint[]) AND token IS NULL
        RETURNING id, queue, priority, due_at)
      SELECT array_agg(id), cb_wake(0, queue, priority, min(due_at)) FROM moved GROUP BY queue, priority""";

  private static final String RESCHEDULE = SET_DUE.formatted("cb_time(?)");
  private static final String RUN_NOW = SET_DUE.formatted("least(due_at, cb_now())");

  private static final String DUE_LATER =
      "SELECT id FROM cb_jobs WHERE id = ANY (?::bigint[]) AND (due_at > cb_now()) IS TRUE";

  private static final String LOCK_UNGROUPED =
      "SELECT id FROM cb_job_results WHERE id = ANY (?::bigint[]) AND workflow_id IS NULL ORDER BY id FOR UPDATE";

  private static final String LOCK_ENDED_WORKFLOWS =
      "SELECT id FROM cb_workflows WHERE id = ANY (?::bigint[]) AND ended_at IS NOT NULL ORDER BY id FOR UPDATE";

  /** A job that ended without completing, and its workflow or 0. */
  record Ended(long id, boolean grouped, long workflow) {}

  private JobChanges() {}

  static List<Ended> retriable(Session session, List<Long> ids) {
    return session.list(
        RETRIABLE,
        row -> new Ended(row.getLong(1), row.getBoolean(2), row.getLong(3)),
        Columns.longs(ids));
  }

  /** Answers with the jobs that were retried. */
  static List<Long> retryUngrouped(Session session, List<Long> ids) {
    List<Long> retried = session.longs(LOCK_UNGROUPED, Columns.longs(ids));
    session.execute(RETRY, Columns.longs(retried));
    return retried;
  }

  public static int cancelAll(Session session, List<Long> ids) {
    Set<Long> idle = Set.copyOf(cancelUnclaimed(session, ids));
    return idle.size()
        + (int) ids.stream().filter(id -> !idle.contains(id) && cancel(session, id)).count();
  }

  private static List<Long> cancelUnclaimed(Session session, List<Long> ids) {
    List<Long> idle = session.longs(LOCK_UNCLAIMED, Columns.longs(ids));
    Settlements.endUnclaimed(session, idle, JobState.CANCELLED);
    return idle;
  }

  public static int reschedule(Session session, List<Long> ids, Instant time) {
    return setDue(session, RESCHEDULE, Micros.of(time), Columns.longs(ids));
  }

  public static int runNow(Session session, List<Long> ids) {
    return setDue(session, RUN_NOW, Columns.longs(session.longs(DUE_LATER, Columns.longs(ids))));
  }

  /** Cancels what is live, and answers with the number of jobs that could be removed. */
  public static int purge(Session session, List<Long> ids) {
    long[] all = Columns.longs(ids);
    cancelUnclaimed(session, ids);
    session.execute(CANCEL_RUNNING, all);
    session.execute(UNPACK, all);
    return JobRemoval.jobs(session, Columns.longs(session.longs(LOCK_UNGROUPED, all)))
        + JobRemoval.workflows(session, Columns.longs(session.longs(LOCK_ENDED_WORKFLOWS, all)));
  }

  private static int setDue(Session session, String sql, Object... arguments) {
    List<Long> moved =
        session.list(sql, row -> Columns.readLongs(row, 1), arguments).stream()
            .flatMap(List::stream)
            .toList();
    Keys.park(session, moved);
    return moved.size();
  }

  public static boolean cancel(Session session, long id) {
    return session.test(CANCEL, id);
  }

  /** Must be part of a transaction. Also revives the jobs that this one's ending had ended. */
  public static boolean retry(Session session, long id) {
    Ended found =
        retriable(session, List.of(id)).stream().findAny().orElse(new Ended(id, false, 0));
    long workflow = found.workflow();
    if (!found.grouped()) {
      return (workflow == 0
              || session.first(MAY_REJOIN, row -> row.getBoolean(1), workflow).orElse(false))
          && session.test(RETRY, new long[] {id});
    }
    if (!session.first(MAY_RETRY, row -> row.getBoolean(1), id, id, workflow).orElse(false)) {
      return false;
    }
    // A dependency has a lower id than its dependents, so one pass finds them all. Any that another
    // failure also holds down is ended again by the resolver.
    Set<Long> revived = new HashSet<>(Set.of(id));
    session.list(
        ENDED_BY_DEPENDENCY,
        row ->
            Columns.readLongs(row, 2).stream().anyMatch(revived::contains)
                && revived.add(row.getLong(1)),
        workflow);
    boolean retried = session.test(RETRY, Columns.longs(revived));
    if (retried) {
      session.execute(REOPEN, workflow);
    }
    return retried;
  }
}
