package dev.catbird.internal.store;

import dev.catbird.job.ProcessStatus;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the heartbeats, by process. */
public final class Processes {
  private static final String LIST =
      """
      WITH claims AS MATERIALIZED (
        SELECT c.owner, count(*) AS jobs
        FROM (SELECT DISTINCT queue FROM cb_workers WHERE queue IS NOT NULL) q,
             cb_priorities(q.queue) AS p (priority), cb_claimed(q.queue, p.priority, false) c
        GROUP BY c.owner),
      workers AS (
        SELECT w.*, coalesce((SELECT jobs FROM claims WHERE owner = w.id), 0) AS jobs FROM cb_workers w)
      SELECT process, bool_or(NOT lapsed AND expires_at > cb_now()), max(expires_at - claim_duration),
             coalesce(array_agg(queue ORDER BY id) FILTER (WHERE queue IS NOT NULL), '{}'),
             coalesce(array_agg(jobs ORDER BY id) FILTER (WHERE queue IS NOT NULL), '{}'),
             ARRAY(SELECT name FROM cb_cursors WHERE holder IN (
                     SELECT id FROM cb_workers WHERE process = w.process AND NOT lapsed) ORDER BY name)
      FROM workers w GROUP BY process ORDER BY process""";

  private record Status(
      String name,
      boolean isAlive,
      Instant lastHeartbeat,
      Map<String, Long> queues,
      List<String> subscriptions)
      implements ProcessStatus {}

  private Processes() {}

  public static List<ProcessStatus> list(Session session) {
    return session.list(LIST, Processes::read);
  }

  private static ProcessStatus read(ResultSet row) throws SQLException {
    String[] names = (String[]) row.getArray(4).getArray();
    List<Long> jobs = Columns.readLongs(row, 5);
    Map<String, Long> queues = new TreeMap<>();
    for (int i = 0; i < names.length; i++) {
      queues.merge(names[i], jobs.get(i), Long::sum);
    }
    return new Status(
        row.getString(1),
        row.getBoolean(2),
        Columns.readTime(row, 3),
        Collections.unmodifiableMap(queues),
        List.of((String[]) row.getArray(6).getArray()));
  }
}
