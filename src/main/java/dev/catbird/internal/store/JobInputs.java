package dev.catbird.internal.store;

import dev.catbird.job.Progress;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a running job reads and stores: its signal, its dependencies' outputs, steps and progress.
 */
public final class JobInputs {
  private static final String DEPENDENCIES =
      "SELECT unnest(dependencies) FROM cb_waits WHERE job_id = ?";

  private static final String OUTPUTS =
      """
      SELECT output FROM cb_job_results
      WHERE id = ANY ((SELECT dependencies FROM cb_waits WHERE job_id = ?)::bigint[])
        AND (type = ANY (?::text[])) IS TRUE AND output IS NOT NULL
      ORDER BY id""";

  // A signal that came after the deadline is not this job's, in any attempt.
  private static final String SIGNAL =
      """
      SELECT payload FROM cb_signals WHERE workflow_id = ? AND name = ?
        AND NOT EXISTS (SELECT FROM cb_waits WHERE job_id = ? AND timed_out)""";

  private static final String STEP = "SELECT result FROM cb_steps WHERE job_id = ? AND name = ?";

  // The lock makes a takeover and this write come in one order, and leaves the row as it is.
  private static final String STORE_STEP =
      """
      INSERT INTO cb_steps (job_id, name, result)
      SELECT id, ?, convert_from(?, 'UTF8')::json FROM cb_jobs WHERE id = ? AND token = ? FOR SHARE
      ON CONFLICT (job_id, name) DO UPDATE SET result = excluded.result
      RETURNING job_id""";

  private static final String STORE_PROGRESS =
      """
      INSERT INTO cb_progress SELECT id, ?, ? FROM cb_jobs WHERE id = ? AND token = ?
      FOR SHARE SKIP LOCKED
      ON CONFLICT (job_id) DO UPDATE SET fraction = excluded.fraction, note = excluded.note
      RETURNING job_id""";

  private static final String CANCELLED =
      """
      SELECT EXISTS (SELECT FROM cb_cancel_requests WHERE job_id = ?)
          OR EXISTS (SELECT FROM cb_workflow_cancels WHERE workflow_id = ?)""";

  private JobInputs() {}

  /** Says whether it was stored, which it is not once the job is being settled. */
  public static boolean storeProgress(Session session, ClaimedJob job, Progress progress) {
    return !session
        .longs(STORE_PROGRESS, progress.fraction(), progress.note(), job.id(), job.token())
        .isEmpty();
  }

  public static boolean isCancelled(Session session, long job, long workflow) {
    return session.test(CANCELLED, job, workflow);
  }

  public static List<Long> dependencies(Session session, long job) {
    return session.longs(DEPENDENCIES, job);
  }

  public static <T> List<T> outputs(
      Session session, long job, List<String> types, Function<byte[], T> decode) {
    return session.list(
        OUTPUTS, row -> decode.apply(row.getBytes(1)), job, types.toArray(String[]::new));
  }

  public static Optional<byte[]> signal(Session session, long workflow, long job, String name) {
    return session.first(SIGNAL, row -> row.getBytes(1), workflow, name, job);
  }

  public static Optional<byte[]> step(Session session, long job, String name) {
    return session.first(STEP, row -> row.getBytes(1), job, name);
  }

  /** Says whether the claim still held. */
  public static boolean storeStep(Session session, ClaimedJob job, String name, byte[] result) {
    return !session.longs(STORE_STEP, name, result, job.id(), job.token()).isEmpty();
  }
}
