package dev.catbird.internal.store;

import dev.catbird.job.JobType;
import java.util.List;
import java.util.Optional;

/** The job types that runtimes have declared, for callers who know only a name. */
public final class JobTypes {
  // Sorted, so that two runtimes which start together cannot deadlock.
  private static final String DECLARE =
      """
      INSERT INTO cb_job_types AS t (name, queue, signal, signal_timeout, time_to_live)
      SELECT * FROM unnest(?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[]) AS a (name)
      ORDER BY name COLLATE "C"
      ON CONFLICT (name) DO UPDATE
      SET queue = excluded.queue, signal = excluded.signal, signal_timeout = excluded.signal_timeout,
          time_to_live = excluded.time_to_live
      WHERE t IS DISTINCT FROM excluded""";

  // Only if there is a key to copy, since the lock holds up retention.
  private static final String LOCK_KEYS =
      """
      SELECT pg_advisory_xact_lock(cb_keys_lock()) WHERE EXISTS (
        SELECT FROM cb_keys former WHERE kind IN ('j', 'u') AND scope = ANY (?::text[])
          AND (SELECT true FROM cb_keys WHERE kind = former.kind AND scope = ? AND key = former.key) IS NULL)""";

  // Copied, not moved: code that still enqueues under the former name goes on seeing them.
  private static final String INHERIT_KEYS =
      """
      INSERT INTO cb_keys (holder, kind, scope, key)
      SELECT holder, kind, ?, key FROM cb_keys WHERE kind IN ('j', 'u') AND scope = ANY (?::text[])
      ORDER BY kind, key
      ON CONFLICT DO NOTHING""";

  private static final String MOVED =
      """
      SELECT name FROM unnest(?::text[], ?::text[]) AS a (name, queue)
      WHERE (SELECT queue FROM cb_job_types t WHERE t.name = a.name) <> a.queue""";

  private static final String FIND =
      "SELECT queue, name, signal, signal_timeout, time_to_live FROM cb_job_types WHERE name = ?";

  private JobTypes() {}

  /** Answers with the types that were last declared on another queue. */
  public static List<String> declare(Session session, List<StoredType> types) {
    String[] names = Columns.texts(types, StoredType::name);
    String[] queues = Columns.texts(types, StoredType::queue);
    List<String> moved = session.list(MOVED, row -> row.getString(1), names, queues);
    session.execute(
        DECLARE,
        names,
        queues,
        Columns.texts(types, StoredType::signal),
        Columns.sparse(types, StoredType::signalTimeout, Long[]::new),
        Columns.sparse(types, StoredType::timeToLive, Long[]::new));
    return moved;
  }

  /** Must be part of a transaction. Says whether there were any. */
  public static boolean inheritKeys(Session session, JobType<?> type) {
    String[] formerNames = type.formerNames().toArray(String[]::new);
    boolean any = session.first(LOCK_KEYS, row -> true, formerNames, type.name()).isPresent();
    if (any) {
      session.execute(INHERIT_KEYS, type.name(), formerNames);
    }
    return any;
  }

  public static Optional<StoredType> find(Session session, String type) {
    return session.first(FIND, row -> StoredType.read(row, 1), type);
  }
}
