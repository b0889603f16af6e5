package dev.catbird.internal.store;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts jobs ahead of the ready ones of their queue and priority. Each front is found once and then
 * kept, so that a later batch of one change does not overtake an earlier one.
 */
public final class QueueFronts {
  private static final String FRONTS =
      """
      SELECT queue, priority, array_agg(id),
             least(cb_now(), (SELECT due_at FROM cb_jobs
                              WHERE queue = j.queue AND priority = j.priority AND NOT blocked
                              ORDER BY due_at LIMIT 1)) - interval '1 microsecond'
      FROM cb_jobs j WHERE id = ANY (?::bigint[]) AND token IS NULL GROUP BY queue, priority""";

  private record Lane(String queue, int priority) {}

  private record Group(Lane lane, List<Long> ids, Instant front) {}

  private final Map<Lane, Instant> fronts = new HashMap<>();

  /** Answers with the number of jobs that were moved. */
  public int move(Session session, List<Long> ids) {
    List<Group> groups =
        session.list(
            FRONTS,
            row ->
                new Group(
                    new Lane(row.getString(1), row.getInt(2)),
                    Columns.readLongs(row, 3),
                    Columns.readTime(row, 4)),
            Columns.longs(ids));
    int moved = 0;
    for (Group group : groups) {
      Instant front = fronts.computeIfAbsent(group.lane(), lane -> group.front());
      moved += JobChanges.reschedule(session, group.ids(), front);
    }
    return moved;
  }
}
