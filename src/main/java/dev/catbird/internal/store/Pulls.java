package dev.catbird.internal.store;

import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The leases of jobs that were claimed without a runtime. */
public final class Pulls {
  private static final int BATCH = 500;

  private static final String LEASE =
      "INSERT INTO cb_pulls VALUES (?, cb_now() + cb_interval(?), ?::bigint[])";

  // The lock makes this and a lapse come in one order, and leaves the rows as they are.
  private static final String EXTEND =
      """
      WITH held AS MATERIALIZED (
        SELECT id, token FROM cb_jobs
        WHERE id = ANY (?::bigint[]) AND token = (?::bigint[])[width_bucket(id, ?::bigint[])]
        FOR SHARE),
      leased AS (
        INSERT INTO cb_pulls SELECT token, cb_now() + cb_interval(?), array_agg(id) FROM held
        GROUP BY token)
      SELECT id FROM held""";

  // A job that is locked is being settled or extended, and is looked at again in a second.
  private static final String TAKE_LAPSED =
      """
      WITH lapsed AS (
        DELETE FROM cb_pulls WHERE ctid = ANY (ARRAY(
          SELECT ctid FROM cb_pulls WHERE expires_at <= cb_now() ORDER BY expires_at LIMIT ?
          FOR UPDATE SKIP LOCKED))
        RETURNING token, jobs),
      held AS MATERIALIZED (
        SELECT j.* FROM lapsed l, LATERAL (
          SELECT id, token FROM cb_jobs WHERE id = ANY (l.jobs) AND token = l.token OFFSET 0) j),
      locked AS MATERIALIZED (
        SELECT id, token FROM cb_jobs WHERE id = ANY (ARRAY(SELECT id FROM held))
        FOR UPDATE SKIP LOCKED),
      later AS (
        INSERT INTO cb_pulls SELECT token, cb_now() + interval '1 second', array_agg(id)
        FROM (SELECT * FROM held EXCEPT SELECT * FROM locked) s GROUP BY token)
      SELECT (SELECT count(*) FROM lapsed), coalesce(array_agg(id), '{}'), coalesce(array_agg(token), '{}')
      FROM (SELECT * FROM held INTERSECT SELECT * FROM locked) s""";

  // A statement after the locks, so that it sees every extension.
  private static final String RELEASE =
      """
      UPDATE cb_jobs SET owner = NULL, token = NULL, lost_claims = lost_claims + 1, may_have_run = true
      WHERE id = ANY (ARRAY(
        SELECT id FROM (
          SELECT * FROM unnest(?::bigint[], ?::bigint[]) AS a (id, token) EXCEPT
          SELECT unnest(jobs), token FROM cb_pulls
          WHERE token = ANY (?::bigint[]) AND (expires_at > cb_now()) IS TRUE) unextended))
      RETURNING cb_wake(0, queue, priority, cb_time(0))""";

  private record Lapsed(int leases, List<Long> jobs, List<Long> tokens) {}

  private Pulls() {}

  /** In the transaction of the claim. */
  public static void lease(Session session, List<ClaimedJob> jobs, Duration visibility) {
    session.execute(
        LEASE, jobs.get(0).token(), Micros.of(visibility), Columns.longs(jobs, ClaimedJob::id));
  }

  /** The jobs are in ascending order. Answers with those whose claims still held. */
  public static Set<Long> extend(Session session, List<ClaimedJob> jobs, Duration visibility) {
    long[] ids = Columns.longs(jobs, ClaimedJob::id);
    return Set.copyOf(
        session.longs(
            EXTEND, ids, Columns.longs(jobs, ClaimedJob::token), ids, Micros.of(visibility)));
  }

  /** Frees the jobs of lapsed leases, in a transaction. Says whether more may have lapsed. */
  public static boolean lapse(Session session) {
    Lapsed lapsed =
        session.one(
            TAKE_LAPSED,
            row -> new Lapsed(row.getInt(1), Columns.readLongs(row, 2), Columns.readLongs(row, 3)),
            BATCH);
    if (!lapsed.jobs().isEmpty()) {
      session.execute(
          RELEASE,
          Columns.longs(lapsed.jobs()),
          Columns.longs(lapsed.tokens()),
          Columns.longs(lapsed.tokens()));
      Keys.park(session, lapsed.jobs());
    }
    return lapsed.leases() == BATCH;
  }
}
