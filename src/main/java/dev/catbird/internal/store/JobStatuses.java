package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.WorkflowStatus;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Reads where jobs stand. */
public final class JobStatuses {
  // One statement, so one snapshot: a job that moves between the two tables is seen exactly once.
  private static final String READ =
      """
      WITH wanted AS MATERIALIZED (SELECT DISTINCT unnest(%1$s) AS job)
      SELECT j.*, coalesce((SELECT created_at FROM cb_messages WHERE id = j.message_id), j.due_at)
               AS created_at, e.*, p.*,
             w.*, %2$s AS workflow_state,
             (SELECT process FROM cb_workers WHERE id = j.owner AND j.state = 'RUNNING') AS process,
             CASE WHEN j.state = 'WAITING' AND NOT j.waits THEN coalesce(
               (SELECT job_id FROM cb_key_holds WHERE queue = j.queue AND key = j.key),
               (SELECT id FROM cb_jobs WHERE queue = j.queue AND key = j.key AND NOT parked
                ORDER BY parked, blocked, coalesce(place, id), id LIMIT 1)) END AS turn
      FROM (
        SELECT id, queue, type, priority, due_at, message_id, key, position, workflow_id, waits, owner,
               NULL::timestamptz AS ended_at, NULL::json AS output,
               attempts + (token IS NOT NULL)::int AS attempts,
               cb_live_state(token, blocked, waits, parked, due_at) AS state
        FROM cb_jobs WHERE id = ANY (ARRAY(SELECT job FROM wanted))
        UNION ALL
        SELECT id, queue, type, priority, due_at, message_id, key, position, workflow_id, false, NULL,
               ended_at, %3$s, attempts, state::text
        FROM wanted, cb_result(job)) j
      CROSS JOIN LATERAL (
        SELECT array_agg(attempt ORDER BY id) AS error_attempts,
               array_agg(cb_micros(failed_at) ORDER BY id) AS error_times,
               array_agg(error ORDER BY id) AS error_texts
        FROM (SELECT * FROM cb_job_errors WHERE job_id = j.id ORDER BY id DESC LIMIT %4$d) last) e
      LEFT JOIN LATERAL (
        SELECT dependencies, deadline,
               CASE WHEN j.workflow_id IS NULL THEN w.workflow_id END AS dormant_in,
               CASE WHEN j.waits THEN
                 ARRAY(SELECT id FROM cb_jobs WHERE id = ANY (w.dependencies) ORDER BY id) END AS live,
               CASE WHEN j.waits AND (SELECT true FROM cb_signals s
                 WHERE s.workflow_id = w.workflow_id AND s.name = w.signal) IS NULL
                 THEN signal END AS signal
        FROM cb_waits w WHERE job_id = j.id LIMIT 1) w ON true
      LEFT JOIN LATERAL (SELECT fraction, note FROM cb_progress WHERE job_id = j.id LIMIT 1) p ON true
      ORDER BY j.id""";

  private static final String GIVEN = "?::bigint[]";
  private static final String BY_IDS = READ.formatted(GIVEN, "NULL", "output", 100);
  private static final String BRIEF_BY_IDS = READ.formatted(GIVEN, "NULL", "NULL", 1);

  // A workflow without a row has only its first job, which has no workflow_id.
  private static final String BY_WORKFLOW =
      READ.formatted(
          "ARRAY(SELECT id FROM cb_jobs WHERE workflow_id = ? UNION ALL"
              + " SELECT id FROM cb_job_results WHERE workflow_id = ? UNION ALL SELECT ?)",
          "(SELECT cb_workflow_state(?))",
          "output",
          100);

  private static final String BODY =
      """
      SELECT payload, headers FROM cb_messages WHERE id = coalesce(
        (SELECT message_id FROM cb_jobs WHERE id = ?), (SELECT message_id FROM cb_result(?)))""";

  private static final String ENDED = "SELECT id FROM unnest(?::bigint[]) AS job, cb_result(job)";

  private record Workflow(long id, JobState state, List<JobStatus> jobs) implements WorkflowStatus {
    @Override
    public String toString() {
      return "Workflow %d: %s, jobs: %d".formatted(id, state, jobs.size());
    }
  }

  private JobStatuses() {}

  public static Optional<Body> body(Session session, long id) {
    return session.first(BODY, row -> new Body(row.getBytes(1), row.getBytes(2)), id, id);
  }

  /** Those of the jobs that exist, in ascending order. */
  public static List<JobStatus> read(Session session, Decoder decoder, List<Long> ids) {
    return read(session, BY_IDS, decoder, ids);
  }

  /** As {@link #read}, without outputs and with only the last error. */
  public static List<JobStatus> readBriefly(Session session, Decoder decoder, List<Long> ids) {
    return read(session, BRIEF_BY_IDS, decoder, ids);
  }

  private static List<JobStatus> read(
      Session session, String sql, Decoder decoder, List<Long> ids) {
    return session.list(sql, row -> StoredStatus.read(row, decoder), Columns.longs(ids));
  }

  public static Optional<WorkflowStatus> workflow(Session session, Decoder decoder, long id) {
    Set<String> state = new HashSet<>();
    List<JobStatus> jobs =
        session.list(
            BY_WORKFLOW,
            row -> {
              state.add(row.getString("workflow_state"));
              return StoredStatus.read(row, decoder);
            },
            id,
            id,
            id,
            id);
    return state.stream()
        .filter(Objects::nonNull)
        .findFirst()
        .map(name -> new Workflow(id, JobState.valueOf(name), List.copyOf(jobs)));
  }

  /** Those of the jobs that have ended. */
  public static List<Long> ended(Session session, Collection<Long> ids) {
    return session.longs(ENDED, Columns.longs(ids));
  }
}
