package dev.catbird.internal.store;

import dev.catbird.stream.Subscription;
import java.util.Optional;

/** Cursors as runtimes hold them. The holder and the position together are the fence. */
public final class Subscriptions {
  /** Followed by a subscription's name, the queue and job type of its {@code consumeByKey}. */
  public static final String QUEUE_PREFIX = "by-key:";

  private static final String EXISTS =
      "SELECT EXISTS (SELECT FROM cb_cursors WHERE name = ? AND patterns IS NOT NULL)";

  private static final String CREATE =
      """
      INSERT INTO cb_cursors (name, position, patterns) VALUES (?, ?, ?::text[])
      ON CONFLICT (name) DO UPDATE SET patterns = excluded.patterns""";

  // Writes only when the subscription changes hands. A locked row is being acknowledged.
  private static final String HOLD =
      """
      WITH taken AS (
        UPDATE cb_cursors SET holder = ?, patterns = ?::text[]
        WHERE name = (
          SELECT name FROM cb_cursors c
          WHERE name = ? AND (SELECT id FROM cb_workers WHERE id = c.holder AND NOT lapsed) IS NULL
            AND EXISTS (SELECT FROM cb_workers WHERE id = ? AND NOT lapsed)
          FOR UPDATE SKIP LOCKED)
        RETURNING position, failures, true)
      SELECT * FROM taken
      UNION ALL
      SELECT position, failures, holder = ? FROM cb_cursors WHERE name = ? AND NOT EXISTS (SELECT FROM taken)""";

  // Without a row, an error: so a COMMIT that was sent right behind does not run.
  private static final String ACKNOWLEDGE = "SELECT cb_acknowledge(?, ?, ?, ?)";

  // Failures have no limit, so with a short backoff their count would overflow within weeks.
  private static final String FAIL =
      """
      UPDATE cb_cursors SET failures = least(failures + 1, 2000000000), error = ?
      WHERE name = ? AND holder = ?""";

  /** Where a subscription stands, and whether the worker that asked holds it. */
  public record State(long position, int failures, boolean held) {}

  private Subscriptions() {}

  public static boolean exists(Session session, Subscription subscription) {
    return session.test(EXISTS, subscription.name());
  }

  /** Must be part of a transaction. A cursor of that name keeps its position. */
  public static boolean create(Session session, Subscription subscription) {
    long oldest = Cursors.holdRetention(session);
    long position = subscription.startsFromOldest() ? oldest : Positions.last(session);
    session.execute(CREATE, subscription.name(), position, patterns(subscription));
    return true;
  }

  /** Takes the subscription if no live worker has it. Empty if it has been deleted. */
  public static Optional<State> hold(Session session, Subscription subscription, long worker) {
    String name = subscription.name();
    return session.first(
        HOLD,
        row -> new State(row.getLong(1), row.getInt(2), row.getBoolean(3)),
        worker,
        patterns(subscription),
        name,
        worker,
        worker,
        name);
  }

  /** Throws {@code ClaimLostException} unless the worker holds the cursor, and at {@code from}. */
  public static void acknowledge(Session session, String name, long worker, long from, long to) {
    session.execute(ACKNOWLEDGE, name, worker, from, to);
  }

  public static void fail(Session session, String name, long worker, String error) {
    session.execute(FAIL, error, name, worker);
  }

  private static String[] patterns(Subscription subscription) {
    return subscription.patterns().toArray(String[]::new);
  }
}
