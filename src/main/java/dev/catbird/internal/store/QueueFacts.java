package dev.catbird.internal.store;

import java.time.Instant;
import java.util.List;

/** What is known of queues besides their jobs' counts. */
public final class QueueFacts {
  private static final String NAMES = "SELECT cb_queue_names()";

  private static final String FACTS =
      """
      SELECT cb_now(),
             ARRAY(SELECT DISTINCT process FROM cb_workers
                   WHERE queue = a.queue AND NOT lapsed AND expires_at > cb_now() ORDER BY 1),
             ARRAY(SELECT name FROM cb_job_types WHERE queue = a.queue
                   UNION SELECT cb_ended_types(a.queue) COLLATE "C" ORDER BY 1)
      FROM (SELECT ?::text AS queue) a""";

  /** The database's time, the live processes that serve a queue, and its job types. */
  public record Facts(Instant now, List<String> processes, List<String> types) {}

  private QueueFacts() {}

  public static List<String> names(Session session) {
    return session.list(NAMES, row -> row.getString(1));
  }

  public static Facts read(Session session, String queue) {
    return session.one(
        FACTS,
        row ->
            new Facts(
                Columns.readTime(row, 1),
                List.of((String[]) row.getArray(2).getArray()),
                List.of((String[]) row.getArray(3).getArray())),
        queue);
  }
}
