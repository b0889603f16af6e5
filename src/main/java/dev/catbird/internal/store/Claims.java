package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** Finds and claims due jobs. A lane is the jobs of one priority in one queue. */
public final class Claims {
  /** A job whose claim was lost this often may be what kills processes. */
  public static final int SUSPECT_AFTER = 2;

  // One seek per lane, with the priority equal, from where the last claim ended: so neither dead
  // index entries nor future jobs are walked. The lateral join is lazy, and locks only what the
  // outer LIMIT takes. MATERIALIZED, because an inlined subquery can be run again per row.
  // The worker's row is locked only once there is something to claim, so an empty claim writes
  // nothing. "= ANY" reads an index in one pass where a join would descend it once per row, and a
  // FULL JOIN cannot be planned as a nested loop. The types are tested through a hashed subquery,
  // since "= ANY" of a parameter compares each job with every one of them. The running sum
  // of sizes would cost a fifth of the claim, so it is taken only when the total is too large.
  private static final String CLAIM =
      """
      WITH next AS MATERIALIZED (
        SELECT array_agg(row_id) AS row_ids, array_agg(payload_size) AS sizes, sum(payload_size) AS bytes,
               min(id) AS first, max(id) AS last
        FROM (
          SELECT j.* FROM unnest(?::int[], ?::bigint[], ?::bigint[]) AS lane (priority, due_at, id),
          LATERAL (
            SELECT ctid AS row_id, id, payload_size FROM cb_jobs
            WHERE queue = ? AND priority = lane.priority AND NOT blocked
              AND (due_at, id) >= (cb_time(lane.due_at), lane.id) AND due_at <= cb_now()
              AND token IS NULL AND lost_claims < ? %s
              AND (type IN (SELECT unnest(?::text[]))) IS TRUE
            ORDER BY due_at, id
            FOR UPDATE SKIP LOCKED) j
          LIMIT ?) locked
        WHERE NOT EXISTS (SELECT FROM cb_queues WHERE name = ?
                          AND (paused OR (? AND coalesce(limits[1], limits[3]) IS NOT NULL)))
        HAVING count(*) > 0),
      worker AS MATERIALIZED (
        SELECT id FROM cb_workers
        WHERE id = ? AND epoch <= ? AND NOT lapsed AND EXISTS (SELECT FROM next)
        FOR KEY SHARE),
      claimed AS (
        UPDATE cb_jobs SET owner = coalesce((SELECT id FROM worker), 0), token = ?
        WHERE ctid = ANY ((
            SELECT CASE WHEN bytes < most THEN row_ids ELSE ARRAY(
                SELECT row_id FROM (
                  SELECT row_id, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS before
                  FROM unnest(row_ids, sizes) AS j (row_id, size)) j
                WHERE before < most) END
            FROM next, CAST(? AS bigint) AS most)::tid[])
          AND (? OR EXISTS (SELECT FROM worker))
        RETURNING id, message_id, priority, due_at, type, attempts, lost_claims, may_have_run,
                  payload_size, position, ascii(key) AS key_kind, workflow_id, expires_at)
      SELECT c.priority, c.due_at, c.id, c.type, c.attempts, c.lost_claims, c.may_have_run,
             c.payload_size, c.key_kind,
             CASE WHEN coalesce(c.workflow_id, c.id) IN (
                    SELECT workflow_id FROM cb_workflow_cancels x
                    WHERE (SELECT verdict FROM cb_workflows WHERE id = x.workflow_id) IS NULL)
                    OR c.id IN (SELECT job_id FROM cb_cancel_requests WHERE job_id
                                BETWEEN (SELECT first FROM next) AND (SELECT last FROM next))
                  THEN 'CANCELLED'
                  WHEN c.expires_at <= cb_now() AND NOT c.may_have_run THEN 'EXPIRED' END,
             c.workflow_id, c.expires_at, c.position, c.message_id
      """;

  // In a backlog every process passes the rows that the others are claiming, and a failed lock
  // costs as much as a claim. So it first skips those whose locker is still running. The id of a
  // shared lock may pass for such a transaction's, until a claim comes without this filter.
  private static final String NOT_BEING_CLAIMED =
      """
      AND (xmax = '0' OR NOT (
        xmax = ANY (ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::xid))
        OR age(xmax) BETWEEN -1000 AND (SELECT age(pg_snapshot_xmax(pg_current_snapshot())::xid))))""";

  private static final String WITHOUT_MESSAGES =
      CLAIM.formatted(NOT_BEING_CLAIMED) + "FROM claimed c";

  private static final String WITH_MESSAGES =
      CLAIM.formatted("") + ", m.* FROM claimed c FULL JOIN (%s) m ON m.id = c.message_id";
  private static final String CLAIMED_MESSAGES = "ARRAY(SELECT message_id FROM claimed)";
  private static final String WITH_PLAIN_MESSAGES =
      WITH_MESSAGES.formatted(ClaimedMessage.select(CLAIMED_MESSAGES, false));
  private static final String WITH_PARTITIONED_MESSAGES =
      WITH_MESSAGES.formatted(ClaimedMessage.select(CLAIMED_MESSAGES, true));

  // It reads only two small tables, so it does without our planner settings and isolation level,
  // which would be an eighth of the time to the handler's start.
  private static final String ADD_CLAIMED =
      """
      WITH worker AS MATERIALIZED (
        SELECT id, ?::bigint AS token FROM cb_workers
        WHERE id = ? AND epoch <= ? AND NOT lapsed AND NOT EXISTS (
          SELECT FROM cb_queues WHERE name = ? AND (paused OR coalesce(limits[1], limits[3]) IS NOT NULL))
        FOR KEY SHARE SKIP LOCKED),
      message AS (
        INSERT INTO cb_messages (id, created_at, headers, payload)
        VALUES (cb_next_id(), cb_now(), convert_from(?, 'UTF8')::json, convert_from(?, 'UTF8')::json)
        RETURNING id)
      INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, queue, type, owner, token)
      SELECT m.id, m.id, cb_now(), ?, ?, ?, ?, w.id, w.token FROM message m LEFT JOIN worker w ON true
      RETURNING due_at, id, token""";

  /**
   * Who claims: a row of {@code cb_workers}, at an epoch, or 0 for a pull; and the types that it
   * can run.
   */
  public record Claimant(long workerId, long epoch, String queue, Collection<String> types) {}

  /**
   * How much to claim. The first job is taken whatever its size.
   *
   * @param atOnce how many of the jobs would start at once; the rest are claimed ahead
   * @param withinLimits whether the queue's limits have been reckoned with; if not, a queue that
   *     has any gives nothing
   */
  public record Allowance(
      int jobs, int atOnce, long bytes, boolean suspects, boolean withinLimits) {
    public Allowance limitedTo(int allowed) {
      return new Allowance(allowed, atOnce, bytes, suspects, true);
    }
  }

  private Claims() {}

  /** Random, so that no crash of the server can make one come round again. Never 0. */
  public static long newToken() {
    return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
  }

  /** Claims from the given lanes, which are in claim order. So is the answer. */
  public static List<ClaimedJob> claim(
      Session session, Claimant claimant, long token, List<Place> lanes, Allowance limits) {
    String sql = session.schema().isPartitioned() ? WITH_PARTITIONED_MESSAGES : WITH_PLAIN_MESSAGES;
    return claim(
        session,
        sql,
        row -> read(row, token, ClaimedMessage.read(row, 15)),
        claimant,
        token,
        lanes,
        limits);
  }

  /**
   * As {@link #claim}, but the jobs cannot run until {@link ClaimedMessage#fetch} has filled them.
   */
  public static List<ClaimedJob> claimBare(
      Session session, Claimant claimant, long token, List<Place> lanes, Allowance limits) {
    return claim(
        session,
        WITHOUT_MESSAGES,
        row -> read(row, token, ClaimedMessage.MISSING),
        claimant,
        token,
        lanes,
        limits);
  }

  private static List<ClaimedJob> claim(
      Session session,
      String sql,
      Session.Row<ClaimedJob> reader,
      Claimant claimant,
      long token,
      List<Place> lanes,
      Allowance limits) {
    List<ClaimedJob> jobs =
        session.list(
            sql,
            reader,
            Columns.ints(lanes, Place::priority),
            Columns.longs(lanes, Place::dueAt),
            Columns.longs(lanes, Place::id),
            claimant.queue(),
            limits.suspects() ? Integer.MAX_VALUE : SUSPECT_AFTER,
            claimant.types().toArray(String[]::new),
            limits.jobs(),
            claimant.queue(),
            !limits.withinLimits(),
            claimant.workerId(),
            claimant.epoch(),
            token,
            Math.max(1, limits.bytes()),
            claimant.workerId() == 0);
    jobs.sort(Comparator.comparing(ClaimedJob::place));
    return jobs;
  }

  /** Adds a plain job and claims it. If it could not be claimed, the answer's token is 0. */
  public static ClaimedJob addClaimed(Session session, Claimant claimant, long token, JobRow job) {
    Body body = Objects.requireNonNull(job.body());
    int priority = job.job().priority();
    return session
        .bare()
        .one(
            ADD_CLAIMED,
            row ->
                new ClaimedJob(
                    new Place(priority, Micros.of(Columns.readTime(row, 1)), row.getLong(2)),
                    row.getLong(3),
                    job.scope(),
                    0,
                    0,
                    false,
                    job.size(),
                    (char) 0,
                    0,
                    null,
                    null,
                    0,
                    row.getLong(2),
                    ClaimedMessage.of(body)),
            token,
            claimant.workerId(),
            claimant.epoch(),
            job.queue(),
            body.headers(),
            body.payload(),
            priority,
            job.size(),
            job.queue(),
            job.scope());
  }

  private static ClaimedJob read(ResultSet row, long token, ClaimedMessage message)
      throws SQLException {
    return new ClaimedJob(
        new Place(row.getInt(1), Micros.of(Columns.readTime(row, 2)), row.getLong(3)),
        token,
        row.getString(4),
        row.getInt(5),
        row.getInt(6),
        row.getBoolean(7),
        row.getInt(8),
        (char) row.getInt(9),
        row.getLong(11),
        row.getString(10) == null ? null : JobState.valueOf(row.getString(10)),
        Columns.readTimeOrNull(row, 12),
        row.getLong(13),
        row.getLong(14),
        message);
  }
}
