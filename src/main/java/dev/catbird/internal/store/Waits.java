package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;

/** The resolver's reads and writes of waiting jobs. */
public final class Waits {
  private static final String CANDIDATES =
      """
      WITH w AS MATERIALIZED (
        SELECT * FROM cb_waits WHERE job_id = ANY (ARRAY(
          SELECT job_id FROM cb_waits WHERE watching = ANY (?::bigint[])
          UNION ALL
          SELECT job_id FROM cb_waits
          WHERE workflow_id = ANY (?::bigint[]) AND coalesce(watching, 0) > 0
          UNION ALL
          SELECT unnest(?::bigint[]))))
      SELECT job_id, workflow_id, any_outcome, watching, dependencies,
             (SELECT waits FROM cb_jobs WHERE id = w.job_id) IS TRUE,
             (SELECT max(id + 0) FROM cb_jobs WHERE id = ANY (w.dependencies)),
             signal IS NULL OR (SELECT true FROM cb_signals s
                                WHERE s.workflow_id = w.workflow_id AND s.name = w.signal) IS TRUE,
             deadline IS NULL AND signal_timeout IS NOT NULL
      FROM w WHERE watching IS NOT NULL ORDER BY job_id""";

  private static final String UNSUCCESSFUL =
      """
      SELECT r.* FROM unnest(?::bigint[]) AS workflow,
      LATERAL (SELECT id, state FROM cb_job_results
               WHERE workflow_id = workflow AND state > 'COMPLETED' OFFSET 0) r""";

  // A locked job is being cancelled in a transaction that is still open.
  private static final String LOCK =
      "SELECT id FROM cb_jobs WHERE id = ANY (?::bigint[]) AND waits FOR UPDATE SKIP LOCKED";

  // A wait's deadline starts when it begins to watch its own job.
  private static final String UPDATE =
      """
      UPDATE cb_waits w
      SET (watching, satisfied, timed_out, ended_by, deadline) = (
        SELECT nullif(a.watching[i], 0), a.satisfied[i], a.timed_out[i], nullif(a.ended_by[i], 0),
               CASE WHEN a.watching[i] = w.job_id
                    THEN coalesce(w.deadline, cb_now() + w.signal_timeout) END
        FROM (SELECT ?::bigint[] AS watching, ?::boolean[] AS satisfied, ?::boolean[] AS timed_out,
                     ?::bigint[] AS ended_by, width_bucket(w.job_id, ?::bigint[]) AS i) a)
      WHERE job_id = ANY (?::bigint[])""";

  private static final String OPEN =
      """
      WITH opened AS (
        UPDATE cb_jobs SET waits = false, blocked = key IS NOT NULL, due_at = greatest(due_at, cb_now())
        WHERE id = ANY (?::bigint[])
        RETURNING queue, priority, due_at, key, id, parked)
      SELECT queue, priority, cb_micros(min(due_at)), cb_micros(cb_now()),
             CASE WHEN count(key) > 0 THEN cb_hint_keys(array_agg(queue), array_agg(key), 0) END,
             array_agg(id) FILTER (WHERE parked)
      FROM opened GROUP BY queue, priority""";

  /**
   * An open wait.
   *
   * @param live whether its job still waits, and has not been cancelled
   * @param lastLive the highest id among its live dependencies, or 0
   * @param signalled whether it has its signal, or needs none
   * @param unarmed whether it has a deadline that has not begun to run
   */
  public record Open(
      long job,
      long workflow,
      boolean anyOutcome,
      long watching,
      List<Long> dependencies,
      boolean live,
      long lastLive,
      boolean signalled,
      boolean unarmed) {}

  /** A wait's new state. It is closed if it watches 0. */
  public record Change(Open of, long watching, boolean satisfied, boolean timedOut, long endedBy) {
    public long job() {
      return of.job();
    }
  }

  private Waits() {}

  /** In ascending order, so that dependencies come before their dependents. */
  public static List<Open> candidates(Session session, News news) {
    return session.list(
        CANDIDATES,
        row ->
            new Open(
                row.getLong(1),
                row.getLong(2),
                row.getBoolean(3),
                row.getLong(4),
                Columns.readLongs(row, 5),
                row.getBoolean(6),
                row.getLong(7),
                row.getBoolean(8),
                row.getBoolean(9)),
        Columns.longs(news.jobs()),
        Columns.longs(news.reviewed()),
        Columns.longs(news.overdue()));
  }

  /** The jobs of these workflows that ended without completing. To be read after the candidates. */
  public static Map<Long, JobState> unsuccessful(Session session, Collection<Long> workflows) {
    Map<Long, JobState> states = new HashMap<>();
    session.list(
        UNSUCCESSFUL,
        row -> states.put(row.getLong(1), JobState.valueOf(row.getString(2))) == null,
        Columns.longs(workflows));
    return states;
  }

  /** Answers with those of the waiting jobs that could be locked. */
  public static Set<Long> lock(Session session, List<Long> jobs) {
    return Set.copyOf(session.longs(LOCK, Columns.longs(jobs)));
  }

  /** The changes are in ascending order. */
  public static void update(Session session, List<Change> changes) {
    long[] ids = Columns.longs(changes, Change::job);
    session.execute(
        UPDATE,
        Columns.longs(changes, Change::watching),
        Columns.booleans(changes, Change::satisfied),
        Columns.booleans(changes, Change::timedOut),
        Columns.longs(changes, Change::endedBy),
        ids,
        ids);
  }

  /** Lets locked jobs run, or go on to wait for their keys. */
  public static List<Hint.Jobs> open(Session session, List<Long> jobs) {
    if (jobs.isEmpty()) {
      return List.of();
    }
    List<Long> parked = new ArrayList<>();
    List<Hint.Jobs> hints =
        session.list(
            OPEN,
            row -> {
              if (row.getArray(6) != null) {
                parked.addAll(Columns.readLongs(row, 6));
              }
              return Hint.of(row.getString(1), row.getInt(2), row.getLong(3), row.getLong(4));
            },
            Columns.longs(jobs));
    Keys.park(session, parked);
    return hints;
  }

  /** Cancels locked jobs, each with its reason. */
  public static void end(Session session, SortedMap<Long, String> reasons) {
    if (!reasons.isEmpty()) {
      List<Long> ids = List.copyOf(reasons.keySet());
      Settlements.endUnclaimed(session, ids, JobState.CANCELLED);
      Settlements.recordErrors(
          session,
          Columns.longs(ids),
          new int[ids.size()],
          reasons.values().toArray(String[]::new));
    }
  }
}
