package dev.catbird.internal.store;

import java.time.Instant;
import java.util.List;

/** What is known of queues besides their jobs' counts. */
public final class QueueFacts {
  private static final String NAMES = "SELECT cb_queue_names()";

  private static final String FACTS =
      """
      SELECT cb_now(), ARRAY(SELECT DISTINCT process FROM cb_workers
                             WHERE queue = ? AND NOT lapsed AND expires_at > cb_now() ORDER BY 1)""";

  /** The database's time, and the live processes that serve a queue. */
  public record Facts(Instant now, List<String> processes) {}

  private QueueFacts() {}

  public static List<String> names(Session session) {
    return session.list(NAMES, row -> row.getString(1));
  }

  public static Facts read(Session session, String queue) {
    return session.one(
        FACTS,
        row -> new Facts(Columns.readTime(row, 1), List.of((String[]) row.getArray(2).getArray())),
        queue);
  }
}
