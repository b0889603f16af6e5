package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.util.Collection;
import java.util.List;

/** The resolver's writes that cancel workflows, compensate for them and end them. */
public final class WorkflowEndings {
  // A workflow without a row has only its first job. Once compensations have begun, a request that
  // came too late is dropped.
  private static final String CANCEL =
      """
      WITH asked AS MATERIALIZED (
        SELECT id FROM unnest(?::bigint[]) AS a (id)
        WHERE (SELECT verdict FROM cb_workflows w WHERE w.id = a.id) IS NULL),
      live AS MATERIALIZED (
        SELECT id, token, workflow_id FROM cb_jobs WHERE workflow_id = ANY (ARRAY(SELECT id FROM asked))
        UNION
        SELECT id, token, id FROM cb_jobs WHERE id = ANY (ARRAY(SELECT id FROM asked))),
      flagged AS (
        UPDATE cb_workflows SET cancelled = true
        WHERE id = ANY (ARRAY(SELECT workflow_id FROM live)) AND NOT cancelled),
      requested AS (
        INSERT INTO cb_cancel_requests SELECT id FROM live l WHERE token IS NOT NULL
          AND (SELECT job_id FROM cb_cancel_requests WHERE job_id = l.id LIMIT 1) IS NULL
        RETURNING cb_notify(0, 'cancels')),
      done AS (
        DELETE FROM cb_workflow_cancels WHERE workflow_id = ANY (ARRAY(
          SELECT unnest(?::bigint[]) EXCEPT SELECT workflow_id FROM live)))
      SELECT id FROM cb_jobs
      WHERE id = ANY (ARRAY(SELECT id FROM live WHERE token IS NULL)) AND token IS NULL
      ORDER BY id FOR UPDATE SKIP LOCKED""";

  // Live jobs are looked for from the last, which is the least likely to have ended. With "=" the
  // primary key would give that order too, and an empty table's statistics could pick it.
  private static final String FINISHED =
      """
      SELECT id, coalesce(verdict, CASE WHEN cancelled THEN 'CANCELLED'::cb_final_state END,
               (SELECT state FROM cb_job_results WHERE workflow_id = w.id AND state > 'COMPLETED'
                ORDER BY state = 'CANCELLED', state LIMIT 1), 'COMPLETED'),
             ARRAY(SELECT job_id FROM cb_waits c WHERE workflow_id = w.id AND compensation
                     AND (SELECT true FROM cb_jobs WHERE id = c.job_id)
                   ORDER BY job_id + 0 DESC),
             verdict IS NOT NULL
      FROM cb_workflows w
      WHERE id = ANY (?::bigint[]) AND state IS NULL
        AND (SELECT workflow_id FROM cb_jobs WHERE workflow_id BETWEEN w.id AND w.id
             ORDER BY workflow_id DESC, id DESC LIMIT 1) IS NULL""";

  private static final String END =
      """
      WITH ended AS (
        UPDATE cb_workflows w SET state = ?::text::cb_final_state, ended_at = cb_now(),
          has_failed_job = EXISTS (SELECT FROM cb_job_results WHERE workflow_id = w.id AND state = 'FAILED')
        WHERE id = ANY (?::bigint[]))
      DELETE FROM cb_workflow_cancels WHERE workflow_id = ANY (?::bigint[])""";

  private static final String DROP_COMPENSATIONS =
      """
      WITH jobs AS (DELETE FROM cb_jobs WHERE id = ANY (?::bigint[]) RETURNING id),
      waits AS (DELETE FROM cb_waits WHERE job_id = ANY (ARRAY(SELECT id FROM jobs)))
      DELETE FROM cb_messages WHERE id = ANY (ARRAY(SELECT id FROM jobs))""";

  // Each waits for those before it in the list, not just its neighbour, which may be cancelled.
  private static final String COMPENSATE =
      """
      WITH a AS MATERIALIZED (SELECT ?::bigint AS workflow, ?::bigint[] AS ids),
      verdict AS (
        UPDATE cb_workflows w SET verdict = ?::text::cb_final_state,
          last_original = (SELECT max(id + 0) FROM cb_job_results WHERE workflow_id = w.id)
        WHERE id = (SELECT workflow FROM a)),
      uncancelled AS (DELETE FROM cb_workflow_cancels WHERE workflow_id = (SELECT workflow FROM a)),
      joined AS (
        UPDATE cb_jobs SET workflow_id = (SELECT workflow FROM a)
        WHERE id = ANY ((SELECT ids FROM a)::bigint[]))
      UPDATE cb_waits SET watching = job_id, dependencies = (
        SELECT ARRAY(SELECT unnest(ids[greatest(1, n - 20) : n - 1]) ORDER BY 1)
        FROM a, array_position(ids, job_id) AS n)
      WHERE job_id = ANY ((SELECT ids FROM a)::bigint[])""";

  /** A workflow with no live job. Its compensations are listed last first. */
  public record Finished(long id, JobState state, List<Long> compensations, boolean compensated) {}

  private WorkflowEndings() {}

  /** Ends the workflows' idle jobs and asks their running ones to stop. Says how many it ended. */
  public static int cancel(Session session, List<Long> workflows) {
    List<Long> idle = session.longs(CANCEL, Columns.longs(workflows), Columns.longs(workflows));
    Settlements.endUnclaimed(session, idle, JobState.CANCELLED);
    return idle.size();
  }

  public static List<Finished> finished(Session session, Collection<Long> workflows) {
    return session.list(
        FINISHED,
        row ->
            new Finished(
                row.getLong(1),
                JobState.valueOf(row.getString(2)),
                Columns.readLongs(row, 3),
                row.getBoolean(4)),
        Columns.longs(workflows));
  }

  public static void end(Session session, JobState state, List<Finished> workflows) {
    long[] ids = Columns.longs(workflows, Finished::id);
    session.execute(END, state.name(), ids, ids);
    List<Long> unneeded = workflows.stream().flatMap(w -> w.compensations().stream()).toList();
    if (!unneeded.isEmpty()) {
      session.execute(DROP_COMPENSATIONS, Columns.longs(unneeded));
    }
  }

  public static void compensate(Session session, Finished workflow) {
    session.execute(
        COMPENSATE,
        workflow.id(),
        Columns.longs(workflow.compensations()),
        workflow.state().name());
    News.postpone(session, List.of(workflow.id()));
  }
}
