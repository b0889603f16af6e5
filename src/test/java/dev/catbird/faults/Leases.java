package dev.catbird.faults;

import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.time.OffsetDateTime;

/** Waits for events in the life of claims, so that a test can say that no takeover followed. */
final class Leases {
  /** Short, yet long enough that a busy machine does not lose a claim by accident. */
  static final Duration CLAIM = Duration.ofSeconds(2);

  /** The claim duration, and time for a busy machine to notice and start a handler. */
  static final Duration TAKEOVER_LIMIT = CLAIM.plusSeconds(2);

  static final Queue QUEUE = Queue.named("work").withClaimDuration(CLAIM);

  private static final String ADD_DEAD_WORKER =
      """
      INSERT INTO cb_workers (queue, process, claim_duration, expires_at, lapsed)
      VALUES ('none', 'dead', interval '1 second', cb_now(), true)
      RETURNING id""";

  private Leases() {}

  /** Waits until every present claim, had it not been renewed, would have been taken over. */
  static void outlive(TestDatabase db) {
    OffsetDateTime expiry =
        db.query(OffsetDateTime.class, "SELECT max(expires_at) FROM cb_workers").get(0);
    Wait.until(() -> db.now().isAfter(expiry.toInstant()));
    awaitTakeoverRound(db);
  }

  /** Waits until some runtime has looked for dead processes, by giving it one to find. */
  static void awaitTakeoverRound(TestDatabase db) {
    long dead = db.queryLong(ADD_DEAD_WORKER);
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_workers WHERE id = ?", dead) == 0);
  }
}
