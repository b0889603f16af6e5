package dev.catbird.internal.store;

import dev.catbird.internal.store.JobSearch.Mark;
import dev.catbird.job.JobState;
import dev.catbird.job.WorkflowSelection;
import dev.catbird.job.WorkflowSummary;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds workflows and sums them up. */
public final class WorkflowSearch {
  private static final String ARGUMENTS =
      "WITH RECURSIVE a AS NOT MATERIALIZED (SELECT cb_time(?) AS time, ?::bigint AS id, ?::int AS amount)\n";

  private static final String ALL =
      ARGUMENTS
          + """
          SELECT id, 0 FROM cb_workflows WHERE id < (SELECT id FROM a)
          ORDER BY id DESC LIMIT (SELECT amount FROM a)""";

  // One seek for each, however many have ended and however many live jobs each has.
  private static final String RUNNING =
      ARGUMENTS
          + """
          , w AS (
            SELECT id FROM a
            UNION ALL
            SELECT (SELECT max(workflow_id) FROM cb_jobs WHERE workflow_id < w.id) FROM w WHERE id IS NOT NULL)
          SELECT id, 0 FROM w WHERE id < (SELECT id FROM a) LIMIT (SELECT amount FROM a)""";

  private static final String FAILED =
      ARGUMENTS
          + """
          SELECT w.id, cb_micros(w.ended_at) FROM a, cb_queue_names() AS q (queue), LATERAL (
            SELECT id, ended_at FROM cb_workflows
            WHERE queue = q.queue AND has_failed_job AND state IS NOT NULL
              AND ended_at <= a.time AND ((ended_at, id) < (a.time, a.id)) IS TRUE
            ORDER BY ended_at DESC FETCH FIRST (a.amount) ROWS WITH TIES) w
          ORDER BY w.ended_at DESC, w.id DESC LIMIT (SELECT amount FROM a)""";

  // The first job stands apart: a workflow without a row has only that, and it has no workflow_id.
  private static final String SUMMARIES =
      """
      WITH a AS NOT MATERIALIZED (SELECT ?::bigint[] AS ids, ?::int AS most)
      SELECT w.id, w.state, coalesce((SELECT created_at FROM cb_messages WHERE id = f.message_id), f.due_at),
             CASE WHEN w.state <> 'RUNNING'
                  THEN coalesce((SELECT ended_at FROM cb_workflows WHERE id = w.id), f.ended_at) END,
             ARRAY(SELECT DISTINCT signal FROM (SELECT * FROM cb_waits WHERE workflow_id = w.id LIMIT a.most) t
                   WHERE w.state = 'RUNNING' AND watching = job_id AND signal IS NOT NULL
                     AND (SELECT waits FROM cb_jobs WHERE id = t.job_id) ORDER BY 1),
             p.*
      FROM a, LATERAL (SELECT id, n, cb_workflow_state(id) AS state
                       FROM unnest(a.ids) WITH ORDINALITY AS u (id, n) OFFSET 0) w,
      LATERAL (
        SELECT message_id, due_at, NULL::timestamptz AS ended_at, type,
               cb_live_state(token, blocked, waits, parked, due_at) AS state FROM cb_jobs WHERE id = w.id
        UNION ALL
        SELECT message_id, due_at, ended_at, type, state::text FROM cb_result(w.id)
        LIMIT 1) f,
      LATERAL (
        SELECT array_agg(type ORDER BY first), array_agg(state ORDER BY first),
               array_agg(first ORDER BY first), array_agg(jobs ORDER BY first)
        FROM (
          SELECT type, state, min(id) AS first, count(*) AS jobs FROM (
            SELECT w.id, f.type, f.state
            UNION ALL
            (SELECT id, type, cb_live_state(token, blocked, waits, parked, due_at) FROM cb_jobs
             WHERE workflow_id = w.id AND id <> w.id LIMIT a.most)
            UNION ALL
            (SELECT id, type, state::text FROM cb_job_results
             WHERE workflow_id = w.id AND id <> w.id LIMIT a.most)) j
          GROUP BY type, state) g) p
      WHERE w.state IS NOT NULL ORDER BY w.n""";

  private record Summary(
      long id,
      JobState state,
      Instant createdAt,
      Optional<Instant> endedAt,
      List<String> awaitedSignals,
      List<Part> parts,
      boolean isExact)
      implements WorkflowSummary {}

  private WorkflowSearch() {}

  public static List<Mark> find(
      Session session, WorkflowSelection selection, @Nullable Mark after, int limit) {
    Mark key = Objects.requireNonNullElse(after, new Mark(JobSearch.END_OF_TIME, Long.MAX_VALUE));
    return session.list(
        switch (selection) {
          case ALL -> ALL;
          case RUNNING -> RUNNING;
          case FAILED -> FAILED;
        },
        row -> new Mark(row.getLong(2), row.getLong(1)),
        key.time(),
        key.id(),
        limit);
  }

  /** Those that exist, in order, counting at most so many live and so many ended jobs of each. */
  public static List<WorkflowSummary> summaries(Session session, List<Long> ids, int most) {
    return session.list(SUMMARIES, row -> read(row, most), Columns.longs(ids), most);
  }

  private static WorkflowSummary read(ResultSet row, int most) throws SQLException {
    String[] types = (String[]) row.getArray(6).getArray();
    String[] states = (String[]) row.getArray(7).getArray();
    List<Long> firsts = Columns.readLongs(row, 8);
    List<Long> jobs = Columns.readLongs(row, 9);
    Map<String, Map<JobState, Long>> counts = new LinkedHashMap<>();
    List<WorkflowSummary.Part> parts = new ArrayList<>();
    long live = 0;
    long ended = 0;
    for (int i = 0; i < types.length; i++) {
      if (!counts.containsKey(types[i])) {
        Map<JobState, Long> ofType = new EnumMap<>(JobState.class);
        counts.put(types[i], ofType);
        parts.add(
            new WorkflowSummary.Part(types[i], firsts.get(i), Collections.unmodifiableMap(ofType)));
      }
      JobState state = JobState.valueOf(states[i]);
      Objects.requireNonNull(counts.get(types[i])).put(state, jobs.get(i));
      ended += state.isFinal() ? jobs.get(i) : 0;
      live += state.isFinal() ? 0 : jobs.get(i);
    }
    return new Summary(
        row.getLong(1),
        JobState.valueOf(row.getString(2)),
        Columns.readTime(row, 3),
        Optional.ofNullable(Columns.readTimeOrNull(row, 4)),
        List.of((String[]) row.getArray(5).getArray()),
        List.copyOf(parts),
        Math.max(live, ended) < most);
  }
}
