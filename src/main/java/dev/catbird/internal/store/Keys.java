package dev.catbird.internal.store;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Opens and holds ordering keys. */
public final class Keys {
  private static final String OPEN =
      "SELECT lane, cb_micros(first_due_at), cb_micros(cb_now()) FROM cb_open_keys(?)";

  private static final String PARK = "SELECT cb_park_jobs(?::bigint[])";

  private static final String HOLD =
      """
      INSERT INTO cb_key_holds (job_id, queue, key)
      SELECT id, queue, key FROM cb_job_results WHERE id = ANY (?::bigint[])
      ON CONFLICT DO NOTHING""";

  /** Where jobs were opened, and whether the gate left work or found another process at it. */
  public record Opened(List<Hint.Jobs> hints, boolean again) {}

  private Keys() {}

  /**
   * For jobs that have come back, or whose due time or wait has changed: those with a concurrency
   * key queue up anew, under the limit as it is now.
   */
  static void park(Session session, Collection<Long> jobs) {
    if (!jobs.isEmpty()) {
      session.execute(PARK, Columns.longs(jobs));
    }
  }

  public static Opened open(Session session, String queue) {
    List<Hint.Jobs> hints = new ArrayList<>();
    List<Boolean> isLane =
        session.list(
            OPEN,
            row ->
                row.getObject(1) != null
                    && hints.add(Hint.of(queue, row.getInt(1), row.getLong(2), row.getLong(3))),
            queue);
    return new Opened(hints, isLane.contains(false));
  }

  /** In the transaction in which these keyed jobs failed. */
  static void hold(Session session, long[] failed) {
    session.execute(HOLD, failed);
  }
}
