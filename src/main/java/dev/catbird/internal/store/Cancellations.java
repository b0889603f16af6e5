package dev.catbird.internal.store;

import java.util.Set;

/** Follows up requests to cancel jobs that were running when they were made. */
public final class Cancellations {
  // A job whose claim has ended since is cancelled here, and so is one that has failed since.
  private static final String SWEEP =
      """
      WITH request AS MATERIALIZED (SELECT DISTINCT job_id AS id FROM cb_cancel_requests),
      live AS MATERIALIZED (
        SELECT id, token FROM cb_jobs WHERE id = ANY (ARRAY(SELECT id FROM request))),
      done AS (
        DELETE FROM cb_cancel_requests WHERE job_id = ANY (ARRAY(
          SELECT job_id FROM cb_cancel_requests
          WHERE job_id = ANY (ARRAY(SELECT id FROM request EXCEPT SELECT id FROM live))
          FOR UPDATE SKIP LOCKED))
        RETURNING job_id),
      idle AS MATERIALIZED (
        SELECT id FROM cb_jobs
        WHERE id = ANY (ARRAY(SELECT id FROM live WHERE token IS NULL)) AND token IS NULL
        ORDER BY id FOR UPDATE SKIP LOCKED)
      SELECT ARRAY(SELECT id FROM live WHERE token IS NOT NULL),
             (SELECT cb_end_jobs(array_agg(id), array_agg(0::bigint), 'CANCELLED', 0, false)
              FROM idle HAVING count(*) > 0),
             (SELECT count(cb_cancel_job(job_id)) FROM done)""";

  private Cancellations() {}

  /** Answers with the jobs that are still running, in whichever process. */
  public static Set<Long> sweep(Session session) {
    return Set.copyOf(session.one(SWEEP, row -> Columns.readLongs(row, 1)));
  }
}
