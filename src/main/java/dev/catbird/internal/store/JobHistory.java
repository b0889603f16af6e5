package dev.catbird.internal.store;

import dev.catbird.job.Throughput;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Counts ended jobs and failed attempts by their times. */
public final class JobHistory {
  // Each run of the results' index, and the errors' index, is read backwards, up to the limit.
  // Counts are whole only as far back as
  // every run got. WITH TIES: a group that was settled together has one time.
  private static final String COUNT =
      """
      WITH a AS NOT MATERIALIZED (
        SELECT cb_time(?) AS first, cb_time(?) AS until, cb_interval(?) AS step, ?::int AS amount),
      moments AS MATERIALIZED (
        SELECT q.queue, t.type, s.state::text, g.grouped, m.*
        FROM a, cb_queue_names() AS q (queue), cb_ended_types(q.queue) AS t (type),
          unnest('{COMPLETED,FAILED}'::cb_final_state[]) AS s (state), unnest('{f,t}'::boolean[]) AS g (grouped),
        LATERAL (
          SELECT ended_at, count(*) AS jobs FROM (
            SELECT ended_at FROM cb_job_results, unnest(cb_members(id, packed))
            WHERE queue = q.queue AND type = t.type AND state = s.state AND grouped = g.grouped
              AND ended_at >= a.first AND ended_at < a.until
            ORDER BY ended_at DESC FETCH FIRST (a.amount) ROWS WITH TIES) run
          GROUP BY ended_at) m
        UNION ALL
        SELECT coalesce((SELECT queue FROM cb_result(e.job_id)),
                        (SELECT queue FROM cb_jobs WHERE id = e.job_id)),
               NULL, CASE WHEN attempt > 0 THEN 'ATTEMPT' END, NULL, failed_at, 1
        FROM a, LATERAL (
          SELECT job_id, attempt, failed_at FROM cb_job_errors
          WHERE failed_at >= a.first AND failed_at < a.until
          ORDER BY failed_at DESC FETCH FIRST (a.amount) ROWS WITH TIES) e),
      reach AS MATERIALIZED (
        SELECT coalesce(max(earliest), (SELECT first FROM a)) AS since FROM (
          SELECT min(ended_at) AS earliest FROM moments
          GROUP BY CASE WHEN type IS NOT NULL THEN (queue, type, state, grouped) END
          HAVING sum(jobs) >= (SELECT amount FROM a)) cut)
      SELECT reach.since, steps.* FROM reach LEFT JOIN (
        SELECT queue, date_bin((SELECT step FROM a), ended_at, 'epoch') AS start,
               sum(jobs) FILTER (WHERE state = 'COMPLETED'), sum(jobs) FILTER (WHERE state = 'FAILED'),
               sum(jobs) FILTER (WHERE state = 'ATTEMPT')
        FROM moments WHERE ended_at >= (SELECT since FROM reach) AND state IS NOT NULL
        GROUP BY 1, 2) steps ON true
      ORDER BY start, queue""";

  private JobHistory() {}

  public static Throughput count(
      Session session, Instant from, Instant until, Duration step, int limit) {
    List<Throughput.Step> steps = new ArrayList<>();
    Instant reached =
        session.one(
            COUNT,
            row -> {
              if (row.getString(2) != null) {
                steps.add(
                    new Throughput.Step(
                        row.getString(2),
                        Columns.readTime(row, 3),
                        row.getLong(4),
                        row.getLong(5),
                        row.getLong(6)));
              }
              return Columns.readTime(row, 1);
            },
            Micros.of(from),
            Micros.of(until),
            Micros.of(step),
            limit);
    return new Throughput(reached, steps);
  }
}
