package dev.catbird.internal.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What one pass of the resolver is to look at.
 *
 * @param workflows those that this pass has locked
 * @param jobs the jobs whose watchers are to be looked at
 * @param reviewed the workflows all of whose waits are to be looked at
 * @param overdue the waits whose deadline has passed, and to which no signal is on its way
 * @param cancelled the workflows that are being cancelled, with a row or without
 * @param more whether news was left for the next pass
 */
public record News(
    Set<Long> workflows,
    List<Long> jobs,
    Set<Long> reviewed,
    Set<Long> overdue,
    List<Long> cancelled,
    boolean more) {
  private static final int MOST = 10_000;

  private static final String TRY_LOCK =
      "SELECT pg_try_advisory_xact_lock($$cb_news$$::regclass::oid::int, 0)";

  private static final String TAKE =
      """
      DELETE FROM cb_news WHERE id = ANY (ARRAY(
        SELECT id FROM (
          SELECT id, sum(size) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) - size AS before
          FROM cb_news ORDER BY id LIMIT ?) n
        WHERE before < ?))
      RETURNING size, workflows, jobs""";

  // A sender holds the signal lock until it commits. Signals are read in a later statement, so one
  // that was accepted is seen.
  private static final String OVERDUE_AND_CANCELLED =
      """
      WITH due AS MATERIALIZED (
        SELECT workflow_id, job_id FROM cb_waits WHERE deadline <= cb_now() ORDER BY deadline LIMIT ?)
      SELECT workflow_id, job_id FROM due WHERE pg_try_advisory_xact_lock(cb_signal_lock(workflow_id))
      UNION ALL
      SELECT workflow_id, 0 FROM cb_workflow_cancels""";

  // A row is locked by a retry in a transaction that is still open.
  private static final String LOCK_WORKFLOWS =
      """
      WITH locked AS MATERIALIZED (
        SELECT id FROM cb_workflows WHERE id = ANY (?::bigint[]) FOR NO KEY UPDATE SKIP LOCKED)
      SELECT ARRAY(SELECT id FROM locked),
             ARRAY(SELECT id FROM cb_workflows WHERE id = ANY (?::bigint[]) EXCEPT SELECT id FROM locked)""";

  private static final String POST = "SELECT cb_post_news(?::bigint[], NULL, NULL)";

  /** Makes this transaction the resolver and takes the news; empty if another is the resolver. */
  public static Optional<News> take(Session session) {
    if (!session.test(TRY_LOCK)) {
      return Optional.empty();
    }
    Set<Long> named = new HashSet<>();
    Set<Long> reviewed = new HashSet<>();
    List<Long> jobs = new ArrayList<>();
    List<Integer> sizes =
        session.list(
            TAKE,
            row -> {
              List<Long> workflows = Columns.readLongs(row, 2);
              named.addAll(workflows);
              if (row.getArray(3) == null) {
                reviewed.addAll(workflows);
              } else {
                jobs.addAll(Columns.readLongs(row, 3));
              }
              return row.getInt(1);
            },
            MOST,
            MOST);
    Set<Long> overdue = new HashSet<>();
    List<Long> cancelled = new ArrayList<>();
    session.list(
        OVERDUE_AND_CANCELLED,
        row -> {
          named.add(row.getLong(1));
          return row.getLong(2) == 0 ? cancelled.add(row.getLong(1)) : overdue.add(row.getLong(2));
        },
        MOST);

    Set<Long> locked = new HashSet<>();
    if (!named.isEmpty()) {
      long[] ids = Columns.longs(named);
      List<Long> skipped =
          session.one(
              LOCK_WORKFLOWS,
              row -> {
                locked.addAll(Columns.readLongs(row, 1));
                return Columns.readLongs(row, 2);
              },
              ids,
              ids);
      postpone(session, skipped);
      cancelled.removeAll(skipped);
    }
    boolean more =
        sizes.stream().mapToInt(Integer::intValue).sum() >= MOST || overdue.size() == MOST;
    return Optional.of(new News(locked, jobs, reviewed, overdue, cancelled, more));
  }

  /** Has a later pass look at all of these workflows' waits. */
  public static void postpone(Session session, Collection<Long> workflows) {
    if (!workflows.isEmpty()) {
      session.execute(POST, Columns.longs(workflows));
    }
  }
}
