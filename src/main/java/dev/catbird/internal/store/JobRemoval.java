package dev.catbird.internal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes ended jobs with everything that belongs to them. Must be part of a transaction. */
final class JobRemoval {
  private static final String LOCK_KEYS = "SELECT pg_advisory_xact_lock_shared(cb_keys_lock())";

  // A locked key is a unique one that an open transaction is taking over.
  private static final String JOBS =
      """
      WITH old AS (
        DELETE FROM cb_job_results WHERE id = ANY (?::bigint[])
        RETURNING id, cb_members(id, packed) AS jobs, message_id, position, queue,
                  CASE WHEN state = 'FAILED' THEN key END AS key),
      a AS MATERIALIZED (SELECT ARRAY(SELECT unnest(jobs) FROM old) AS ids),
      messages AS (DELETE FROM cb_messages WHERE id = ANY ((SELECT ids FROM a)::bigint[])),
      keys AS (
        DELETE FROM cb_keys WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM cb_keys WHERE holder = ANY ((SELECT ids FROM a)::bigint[])
          FOR UPDATE SKIP LOCKED))),
      errors AS (DELETE FROM cb_job_errors WHERE job_id = ANY ((SELECT ids FROM a)::bigint[])),
      waits AS (DELETE FROM cb_waits WHERE job_id = ANY ((SELECT ids FROM a)::bigint[])),
      progress AS (DELETE FROM cb_progress WHERE job_id = ANY ((SELECT ids FROM a)::bigint[])),
      steps AS (DELETE FROM cb_steps WHERE job_id = ANY ((SELECT ids FROM a)::bigint[])),
      signals AS (DELETE FROM cb_signals WHERE workflow_id = ANY ((SELECT ids FROM a)::bigint[]))
      SELECT id, message_id, position, queue, key, cardinality(jobs) FROM old""";

  // A compensation that was cancelled before it joined its workflow names that only in its wait.
  private static final String WORKFLOWS =
      """
      WITH old AS (DELETE FROM cb_workflows WHERE id = ANY (?::bigint[]) RETURNING id),
      waits AS (
        DELETE FROM cb_waits WHERE workflow_id = ANY (ARRAY(SELECT id FROM old))
        RETURNING job_id, compensation)
      SELECT id FROM cb_job_results WHERE workflow_id = ANY (ARRAY(SELECT id FROM old))
      UNION ALL
      SELECT job_id FROM waits WHERE compensation""";

  private static final String FREE_KEYS = "SELECT cb_free_keys(?::bigint[], ?::text[], ?::text[])";

  private record Removed(StreamPruning.Use use, String queue, @Nullable String heldKey, int jobs) {}

  private JobRemoval() {}

  /** Says how many jobs it removed. */
  static int workflows(Session session, long[] ids) {
    return jobs(session, Columns.longs(session.longs(WORKFLOWS, ids)));
  }

  /** Removes these rows of results, and says how many jobs they stood for. */
  static int jobs(Session session, long[] ids) {
    session.execute(LOCK_KEYS);
    List<Removed> removed =
        session.list(
            JOBS,
            row ->
                new Removed(
                    new StreamPruning.Use(row.getLong(1), row.getLong(2), row.getLong(3)),
                    row.getString(4),
                    row.getString(5),
                    row.getInt(6)),
            ids);
    List<StreamPruning.Use> uses =
        removed.stream().map(Removed::use).filter(use -> use.position() > 0).toList();
    if (!uses.isEmpty()) {
      StreamPruning.release(session, uses);
    }
    List<Removed> holders = removed.stream().filter(job -> job.heldKey() != null).toList();
    if (!holders.isEmpty()) {
      session.execute(
          FREE_KEYS,
          Columns.longs(holders, job -> job.use().job()),
          Columns.texts(holders, Removed::queue),
          Columns.texts(holders, Removed::heldKey));
    }
    return removed.stream().mapToInt(Removed::jobs).sum();
  }
}
