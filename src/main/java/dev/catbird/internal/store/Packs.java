package dev.catbird.internal.store;

import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;

/** Completes many plain jobs into a few rows. The layout is in packs.sql. */
final class Packs {
  /** With fewer, a pack saves less than it costs to plan for. */
  private static final int FEWEST = 16;

  // Answers with the ids only if some are missing. A job that stays alone gets an ordinary row.
  private static final String COMPLETE =
      """
      WITH a AS MATERIALIZED (SELECT ?::bigint[] AS ids, ?::bigint[] AS tokens),
      gone AS (
        DELETE FROM cb_jobs
        WHERE id = ANY ((SELECT ids FROM a)::bigint[])
          AND token = (SELECT tokens FROM a)[width_bucket(id, (SELECT ids FROM a))]
        RETURNING id, due_at, token, priority, attempts, queue, type),
      kept AS (
        INSERT INTO cb_job_results (
            id, message_id, due_at, ended_at, priority, attempts, state, grouped, queue, type, token,
            packed, due_ats)
        SELECT CASE WHEN count(*) > 1 THEN ~min(id) ELSE min(id) END, min(id), min(due_at), cb_now(),
               priority, attempts + 1, 'COMPLETED', false, queue, type, token,
               CASE WHEN count(*) > 1 THEN array_agg(id) END,
               CASE WHEN count(*) > 1 THEN array_agg(due_at) END
        FROM gone GROUP BY id & -128, token, priority, attempts, queue, type
        RETURNING cb_members(id, packed) AS ids)
      SELECT CASE WHEN sum(cardinality(ids)) = (SELECT cardinality(ids) FROM a) THEN NULL
                  ELSE ARRAY(SELECT unnest(ids) FROM kept) END
      FROM kept""";

  private static final String UNPACK = "SELECT cb_unpack(?::bigint[])";

  private Packs() {}

  static boolean suit(List<? extends Settlement> completions) {
    return completions.size() >= FEWEST && completions.stream().allMatch(Settlement::isPlain);
  }

  /** Answers with a test of whether a job's claim still held. */
  static LongPredicate complete(Session session, long[] ids, long[] tokens) {
    return session.one(
        COMPLETE,
        row -> row.getArray(1) == null ? id -> true : Set.copyOf(Columns.readLongs(row, 1))::contains,
        ids,
        tokens);
  }

  static void unpack(Session session, long[] ids) {
    session.execute(UNPACK, ids);
  }
}
