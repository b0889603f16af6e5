package dev.catbird.internal.store;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What a running job reads and stores: its signal, its dependencies' outputs and its steps. */
public final class JobInputs {
  private static final String DEPENDENCIES =
      "SELECT unnest(dependencies) FROM cb_waits WHERE job_id = ?";

  private static final String OUTPUTS =
      """
      SELECT output FROM cb_job_results
      WHERE id = ANY ((SELECT dependencies FROM cb_waits WHERE job_id = ?)::bigint[])
        AND type = ? AND output IS NOT NULL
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

  private JobInputs() {}

  public static List<Long> dependencies(Session session, long job) {
    return session.longs(DEPENDENCIES, job);
  }

  public static <T> List<T> outputs(
      Session session, long job, String type, Function<byte[], T> decode) {
    return session.list(OUTPUTS, row -> decode.apply(row.getBytes(1)), job, type);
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
