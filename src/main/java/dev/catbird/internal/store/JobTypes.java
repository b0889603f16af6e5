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

  private static final String QUEUE_OF = "SELECT queue FROM cb_job_types WHERE name = ?";

  private JobTypes() {}

  public static void declare(Session session, List<JobType<?>> types) {
    session.execute(
        DECLARE,
        Columns.texts(types, JobType::name),
        Columns.texts(types, type -> type.queue().name()));
  }

  public static Optional<String> queueOf(Session session, String type) {
    return session.first(QUEUE_OF, row -> row.getString(1), type);
  }
}
