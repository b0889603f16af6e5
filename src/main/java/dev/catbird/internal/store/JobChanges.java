package dev.catbird.internal.store;

import java.util.HashSet;
import java.util.Set;

/** Changes that an operator makes to a job. Each says whether the job's state allowed it. */
public final class JobChanges {
  private static final String CANCEL = "SELECT cb_cancel_job(?)";
  private static final String RETRY = "SELECT cb_retry_jobs(?::bigint[]) > 0";

  private static final String WORKFLOW_OF =
      "SELECT coalesce(workflow_id, 0) FROM cb_job_results WHERE id = ? AND state <> 'COMPLETED'";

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

  private JobChanges() {}

  public static boolean cancel(Session session, long id) {
    return session.test(CANCEL, id);
  }

  /** Must be part of a transaction. Also revives the jobs that this one's ending had ended. */
  public static boolean retry(Session session, long id) {
    long workflow = session.first(WORKFLOW_OF, row -> row.getLong(1), id).orElse(0L);
    if (workflow == 0) {
      return session.test(RETRY, new long[] {id});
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
