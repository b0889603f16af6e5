package dev.catbird.internal.store;

import dev.catbird.internal.store.Claims.Claimant;
import java.util.ArrayList;
import java.util.List;

/** Frees jobs that nobody is running: those of a dead process, or of a claim with no reply. */
public final class LostClaims {
  private static final String WATCH =
      """
      SELECT cb_micros(cb_now()), cb_micros(pg_postmaster_start_time()),
             current_setting('transaction_read_only')::boolean, w.id, coalesce(w.queue, ''), w.lapsed,
             cb_micros(w.expires_at), (extract(epoch FROM w.claim_duration) * 1000000)::bigint
      FROM (SELECT) AS always
      LEFT JOIN cb_workers w ON w.expires_at < cb_now() + cb_interval(?)""";

  // Moving the expiry makes it one process's turn for a second.
  private static final String MARK_LAPSED =
      """
      WITH marked AS (
        UPDATE cb_workers SET lapsed = true, expires_at = cb_now() + interval '1 second'
        WHERE id = (SELECT id FROM cb_workers WHERE id = ? AND expires_at <= cb_now()
                    FOR NO KEY UPDATE SKIP LOCKED)
        RETURNING id)
      SELECT EXISTS (SELECT FROM marked)""";

  // Succeeds only while no claim of this worker is open, and shuts out those of an earlier epoch
  // that are still on their way. Only a search that follows it has seen everything.
  private static final String SEAL =
      """
      WITH sealed AS (
        UPDATE cb_workers SET epoch = greatest(epoch, ?)
        WHERE id = (SELECT id FROM cb_workers WHERE id = ? FOR UPDATE SKIP LOCKED)
        RETURNING id)
      SELECT EXISTS (SELECT FROM sealed) OR NOT EXISTS (SELECT FROM cb_workers WHERE id = ?)""";

  // The owner is not indexed, so the search is bounded to the queue's due jobs.
  private static final String FIND =
      """
      SELECT id FROM cb_jobs
      WHERE queue = ? AND NOT blocked AND due_at <= (SELECT cb_latest_claim())
        AND owner = ? AND ? IN (0, token)""";

  // A locked job is being completed in a transaction that is still open, and waits for its end.
  // Parking commits with the release, or a claim in between would pass the limit per key.
  private static final String RELEASE =
      """
      WITH freed AS (
        UPDATE cb_jobs
        SET owner = NULL, token = NULL, lost_claims = lost_claims + ?, may_have_run = may_have_run OR ?
        WHERE id = ANY (ARRAY(
          SELECT id FROM cb_jobs WHERE id = ANY (?::bigint[]) AND owner = ? AND ? IN (0, token)
          FOR UPDATE SKIP LOCKED))
        RETURNING id, queue, priority, due_at)
      SELECT queue, priority, cb_micros(due_at), (SELECT cb_park_jobs(array_agg(id)) FROM freed)
      FROM freed""";

  private static final String REMOVE = "DELETE FROM cb_workers WHERE id = ?";

  private static final long ANY_TOKEN = 0;

  /** A worker that has expired or soon will. Times are microseconds of the database's clock. */
  public record Expiring(
      long id, String queue, boolean lapsed, long expiresAt, long claimDuration) {}

  /** What the server said of itself and of its workers at one moment. */
  public record Sighting(long now, long serverStart, boolean readOnly, List<Expiring> workers) {}

  /** Where the freed jobs lie, and whether that was certainly all of them. */
  public record Freed(List<Hint.Jobs> hints, boolean all) {}

  private LostClaims() {}

  public static Sighting watch(Session session, long horizonMicros) {
    List<Expiring> workers = new ArrayList<>();
    // Bare: at any isolation it conflicts with nobody, as only Catbird writes that table.
    return session
        .bare()
        .one(
            WATCH,
            row -> {
              if (row.getLong(4) != 0) {
                workers.add(
                    new Expiring(
                        row.getLong(4),
                        row.getString(5),
                        row.getBoolean(6),
                        row.getLong(7),
                        row.getLong(8)));
              }
              return new Sighting(row.getLong(1), row.getLong(2), row.getBoolean(3), workers);
            },
            horizonMicros);
  }

  /** Frees an expired worker's jobs, counting a lost claim for each, unless it has renewed. */
  public static Freed takeOver(Session session, Expiring worker) {
    if (!session.test(MARK_LAPSED, worker.id())) {
      return new Freed(List.of(), false);
    }
    Freed freed = free(session, worker.id(), Long.MAX_VALUE, worker.queue(), ANY_TOKEN);
    if (freed.all()) {
      session.execute(REMOVE, worker.id());
    }
    return freed;
  }

  /** Undoes a claim that was made at an earlier epoch, if it was made at all. */
  public static Freed undo(Session session, Claimant claimant, long token) {
    return free(session, claimant.workerId(), claimant.epoch(), claimant.queue(), token);
  }

  private static Freed free(Session session, long worker, long epoch, String queue, long token) {
    boolean sealed = session.test(SEAL, epoch, worker, worker);
    List<Long> found = session.longs(FIND, queue, worker, token);
    boolean lost = token == ANY_TOKEN;
    List<Hint.Jobs> hints =
        session.list(
            RELEASE,
            row -> Hint.of(row.getString(1), row.getInt(2), row.getLong(3), row.getLong(3)),
            lost ? 1 : 0,
            lost,
            Columns.longs(found),
            worker,
            token);
    return new Freed(hints, sealed && hints.size() == found.size());
  }
}
