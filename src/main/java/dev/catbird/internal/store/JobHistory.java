package dev.catbird.internal.store;

import dev.catbird.job.Throughput;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Counts ended jobs by the time at which they ended. */
public final class JobHistory {
  // Each run of the index is read backwards, up to the limit. Counts are whole only as far back as
  // every run got. WITH TIES: a group that was settled together has one time.
  private static final String COUNT =
      """
      WITH a AS NOT MATERIALIZED (
        SELECT cb_time(?) AS first, cb_time(?) AS until, cb_interval(?) AS step, ?::int AS amount),
      moments AS MATERIALIZED (
        SELECT q.queue, t.type, s.state, g.grouped, m.*
        FROM a, cb_queue_names() AS q (queue), cb_ended_types(q.queue) AS t (type),
          unnest('{COMPLETED,FAILED}'::cb_final_state[]) AS s (state), unnest('{f,t}'::boolean[]) AS g (grouped),
        LATERAL (
          SELECT ended_at, count(*) AS jobs FROM (
            SELECT ended_at FROM cb_job_results
            WHERE queue = q.queue AND type = t.type AND state = s.state AND grouped = g.grouped
              AND ended_at >= a.first AND ended_at < a.until
            ORDER BY ended_at DESC FETCH FIRST (a.amount) ROWS WITH TIES) run
          GROUP BY ended_at) m),
      reach AS MATERIALIZED (
        SELECT coalesce(max(earliest), (SELECT first FROM a)) AS since FROM (
          SELECT min(ended_at) AS earliest FROM moments GROUP BY queue, type, state, grouped
          HAVING sum(jobs) >= (SELECT amount FROM a)) cut)
      SELECT reach.since, steps.* FROM reach LEFT JOIN (
        SELECT queue, date_bin((SELECT step FROM a), ended_at, 'epoch') AS start,
               sum(jobs) FILTER (WHERE state = 'COMPLETED'), sum(jobs) FILTER (WHERE state = 'FAILED')
        FROM moments WHERE ended_at >= (SELECT since FROM reach) GROUP BY 1, 2) steps ON true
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
                        row.getLong(5)));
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
