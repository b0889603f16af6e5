package dev.catbird.internal.store;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A process's own rows in {@code cb_workers}, one for each queue or subscription. */
public final class Heartbeats {
  private static final String REGISTER =
      """
      INSERT INTO cb_workers (queue, claim_duration, expires_at, process)
      SELECT queue, cb_interval(duration), cb_now() + cb_interval(duration), ?
      FROM unnest(?::text[], ?::bigint[]) AS a (queue, duration)
      RETURNING id""";

  private static final String RENEW =
      """
      UPDATE cb_workers
      SET expires_at = cb_now() + claim_duration, latest_expiry = greatest(latest_expiry, expires_at)
      WHERE id = ANY (?::bigint[]) AND NOT lapsed
      RETURNING id""";

  private static final String REMOVE =
      "DELETE FROM cb_workers WHERE id = ANY (?::bigint[]) AND NOT lapsed";

  private static final String GIVE_UP =
      """
      UPDATE cb_workers
      SET lapsed = true, expires_at = cb_now(), latest_expiry = greatest(latest_expiry, expires_at)
      WHERE id = ANY (?::bigint[])""";

  private Heartbeats() {}

  /** What a row is for: a queue or, without one, a subscription. */
  public record Terms(@Nullable String queue, Duration claimDuration) {}

  /** Answers with the new rows' ids, in order. */
  public static List<Long> register(Session session, List<Terms> terms, String process) {
    return session.longs(
        REGISTER,
        process,
        Columns.texts(terms, Terms::queue),
        Columns.longs(terms, term -> Micros.of(term.claimDuration())));
  }

  /** Answers with the workers that had not lapsed. */
  public static List<Long> renew(Session session, Collection<Long> workers) {
    return session.longs(RENEW, Columns.longs(workers));
  }

  /** Removes workers that own no job, and leaves those that may to be taken over at once. */
  public static void retire(Session session, Collection<Long> clean, Collection<Long> unclean) {
    session.execute(REMOVE, Columns.longs(clean));
    session.execute(GIVE_UP, Columns.longs(unclean));
  }
}
