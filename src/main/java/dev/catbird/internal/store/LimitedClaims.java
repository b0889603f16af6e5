package dev.catbird.internal.store;

import dev.catbird.job.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Claims under a queue's global concurrency and rate limit. Must be part of a transaction. */
public final class LimitedClaims {
  private static final String LOCK =
      "SELECT true FROM cb_queue_usage WHERE name = ? FOR UPDATE SKIP LOCKED";

  // A statement after the lock, so that it sees the claim that held it last.
  private static final String READ =
      """
      SELECT q.limits, u.times, u.counts, cb_micros(cb_now()),
             ARRAY(SELECT id FROM cb_jobs WHERE id = ANY (u.jobs) AND token IS NOT NULL)
      FROM cb_queue_usage u, LATERAL (SELECT limits FROM cb_queues WHERE name = u.name LIMIT 1) q
      WHERE u.name = ?""";

  private static final String WRITE =
      """
      UPDATE cb_queue_usage SET jobs = ?::bigint[], counts = ?::bigint[],
        times = ?::bigint[] || CASE WHEN ? THEN ARRAY[cb_micros(cb_now())] END
      WHERE name = ?""";

  private static final long CONTENDED_MICROS = 2_000;

  /** Other processes do not say when they free a slot. */
  private static final long NO_SLOT_MICROS = 20_000;

  /** The limit counts starts, which come a little after their claims. */
  private static final long LONGEST_MARGIN_MICROS = 50_000;

  /**
   * The jobs, and how many were allowed: 0 if the claim was not made, and then how long to wait.
   */
  public record Claimed(List<ClaimedJob> jobs, int allowed, long waitMicros, boolean overRate) {
    public Claimed(List<ClaimedJob> jobs, int allowed, long waitMicros) {
      this(jobs, allowed, waitMicros, false);
    }
  }

  private record Usage(
      Limits limits, List<Long> times, List<Long> counts, long now, List<Long> running) {}

  private LimitedClaims() {}

  /** {@code claim} is given what it may take of what is wanted. */
  public static Claimed claim(
      Session session,
      String queue,
      Claims.Allowance wanted,
      Function<Claims.Allowance, List<ClaimedJob>> claim) {
    if (session.first(LOCK, row -> true, queue).isEmpty()) {
      return new Claimed(List.of(), 0, CONTENDED_MICROS);
    }
    Usage usage =
        session.one(
            READ,
            row ->
                new Usage(
                    QueueSettings.limits(row, 1),
                    new ArrayList<>(Columns.readLongs(row, 2)),
                    new ArrayList<>(Columns.readLongs(row, 3)),
                    row.getLong(4),
                    new ArrayList<>(Columns.readLongs(row, 5))),
            queue);
    long period = Micros.of(usage.limits().ratePeriod());
    long window = period + Math.min(LONGEST_MARGIN_MICROS, period / 10);
    while (!usage.times().isEmpty() && usage.times().get(0) + window <= usage.now()) {
      usage.times().remove(0);
      usage.counts().remove(0);
    }
    long starts =
        usage.limits().rate().orElse(Integer.MAX_VALUE)
            - usage.counts().stream().mapToLong(Long::longValue).sum();
    int slots =
        usage.limits().globalConcurrency().orElse(Integer.MAX_VALUE) - usage.running().size();
    // A job that is claimed ahead starts late or not at all, which only a generous rate can absorb.
    int ahead = usage.limits().rate().orElse(Integer.MAX_VALUE) / 1000;
    slots = Math.min(slots, Math.min(wanted.jobs(), Math.max(wanted.atOnce(), ahead)));
    if (starts <= 0) {
      return new Claimed(List.of(), 0, usage.times().get(0) + window - usage.now(), true);
    }
    if (slots <= 0) {
      return new Claimed(List.of(), 0, NO_SLOT_MICROS);
    }
    int allowed = (int) Math.min(starts, slots);
    List<ClaimedJob> jobs = claim.apply(wanted.limitedTo(allowed));
    if (!jobs.isEmpty()) {
      record(session, queue, usage, jobs, period);
    }
    return new Claimed(jobs, allowed, 0);
  }

  private static void record(
      Session session, String queue, Usage usage, List<ClaimedJob> jobs, long period) {
    if (usage.limits().globalConcurrency().isPresent()) {
      jobs.forEach(job -> usage.running().add(job.id()));
    }
    boolean rated = period > 0;
    if (rated) {
      // Claims within one hundredth of the period share an entry, at the later time.
      int last = usage.times().size() - 1;
      long count = jobs.size();
      if (last >= 0 && usage.times().get(last) / (period / 100) == usage.now() / (period / 100)) {
        usage.times().remove(last);
        count += usage.counts().remove(last);
      }
      usage.counts().add(count);
    }
    session.execute(
        WRITE,
        Columns.longs(usage.running()),
        Columns.longs(usage.counts()),
        Columns.longs(usage.times()),
        rated,
        queue);
  }
}
