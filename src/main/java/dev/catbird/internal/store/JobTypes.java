package dev.catbird.internal.store;

import dev.catbird.job.JobType;
import java.util.List;
import java.util.Optional;

/** The job types that runtimes have declared, for callers who know only a name. */
public final class JobTypes {
  // Sorted, so that two runtimes which start together cannot deadlock.
  private static final String DECLARE =
      """
      INSERT INTO cb_job_types AS t (name, queue)
      SELECT * FROM unnest(?::text[], ?::text[]) AS a (name, queue) ORDER BY name COLLATE "C"
      ON CONFLICT (name) DO UPDATE SET queue = excluded.queue WHERE t.queue <> excluded.queue""";

  private static final String MOVED =
      """
      SELECT name FROM unnest(?::text[], ?::text[]) AS a (name, queue)
      WHERE (SELECT queue FROM cb_job_types t WHERE t.name = a.name) <> a.queue""";

  private static final String QUEUE_OF = "SELECT queue FROM cb_job_types WHERE name = ?";

  private JobTypes() {}

  /** Answers with the types that were last declared on another queue. */
  public static List<String> declare(Session session, List<JobType<?>> types) {
    String[] names = Columns.texts(types, JobType::name);
    String[] queues = Columns.texts(types, type -> type.queue().name());
    List<String> moved = session.list(MOVED, row -> row.getString(1), names, queues);
    session.execute(DECLARE, names, queues);
    return moved;
  }

  public static Optional<String> queueOf(Session session, String type) {
    return session.first(QUEUE_OF, row -> row.getString(1), type);
  }
}
