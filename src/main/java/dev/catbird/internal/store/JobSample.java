package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** One look at some pages of both tables of jobs, which estimates every queue's counts at once. */
public final class JobSample {
  /** The part of each table that makes up 128 pages. */
  static final String SHARE =
      """
      share AS MATERIALIZED (
        SELECT least(1, 128 * 8192.0 / greatest(1, pg_relation_size($$cb_jobs$$))) AS live,
               least(1, 128 * 8192.0 / greatest(1, pg_relation_size($$cb_job_results$$), (
                 SELECT sum(pg_relation_size(inhrelid)) FROM pg_inherits
                 WHERE inhparent = $$cb_job_results$$::regclass))) AS ended)
      """;

  // REPEATABLE: the same pages each time, so that an estimate which is watched does not jump about.
  private static final String TAKE =
      "WITH "
          + SHARE
          + """
          SELECT queue, cb_live_state(token, blocked, waits, parked, due_at), (SELECT live FROM share),
                 count(*), 0
          FROM cb_jobs TABLESAMPLE SYSTEM ((SELECT 100 * live FROM share)) REPEATABLE (0) GROUP BY 1, 2
          UNION ALL
          SELECT queue, state::text, (SELECT ended FROM share),
                 sum(jobs), sum(jobs) FILTER (WHERE ended_at >= (SELECT cb_time(?)))
          FROM cb_job_results TABLESAMPLE SYSTEM ((SELECT 100 * ended FROM share)) REPEATABLE (0),
               LATERAL (SELECT cardinality(cb_members(id, packed)) AS jobs) n
          GROUP BY queue, state""";

  private static final int MOST_LIVE_ON_A_PAGE = 48;
  private static final int MOST_ENDED_ON_A_PAGE = 500;

  /** A count is all but certain to be over {@code floor}. */
  public record Estimate(long value, long floor) {
    // Pages are drawn whole, so at worst the rows that were seen are a few full ones. The floor is
    // three standard deviations of that case below the estimate.
    private static Estimate of(long seen, double share, JobState state) {
      double perPage = state.isFinal() ? MOST_ENDED_ON_A_PAGE : MOST_LIVE_ON_A_PAGE;
      return new Estimate(
          (long) (seen / share), (long) ((seen - 3 * Math.sqrt(seen * perPage)) / share));
    }
  }

  private record Key(String queue, JobState state, boolean recent) {}

  private final Map<Key, Estimate> estimates = new HashMap<>();

  /** Jobs that ended at or after {@code recently} are estimated apart as well. */
  public JobSample(Session session, Instant recently) {
    session.list(
        TAKE,
        row -> {
          JobState state = JobState.valueOf(row.getString(2));
          for (boolean recent : new boolean[] {false, true}) {
            estimates.put(
                new Key(row.getString(1), state, recent),
                Estimate.of(row.getLong(recent ? 5 : 4), row.getDouble(3), state));
          }
          return true;
        },
        Micros.of(recently));
  }

  public Estimate estimate(String queue, JobState state, boolean recent) {
    return estimates.getOrDefault(new Key(queue, state, recent), new Estimate(0, 0));
  }
}
