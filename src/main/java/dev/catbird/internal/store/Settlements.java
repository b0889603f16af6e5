package dev.catbird.internal.store;

import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.job.JobState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Ends claims. Every write names the claim's token, so that a worker which lost its claim changes
 * nothing. Lists are in ascending order of id, with no id twice: {@code width_bucket} then finds a
 * row's arguments by binary search, and no join is left for the planner to get wrong.
 */
public final class Settlements {
  private static final String END =
      "SELECT cb_end_jobs(?::bigint[], ?::bigint[], ?::text::cb_final_state, ?, ?, ?::bytea[], ?::boolean[])";

  private static final String PACK = "SELECT cb_pack_jobs(?::bigint[], ?::bigint[])";
  private static final String COMPLETE_PLAIN = "SELECT cb_complete_job(?, ?, ?)";

  private static final int FEWEST_TO_PACK = 8;

  private static final Set<Kind> RUNNING_AGAIN =
      Set.of(Kind.RETRY, Kind.SNOOZE, Kind.RELEASE, Kind.INTERRUPT);

  // An attempt that ended by itself clears the job of the suspicion that it kills processes.
  private static final String RETRY =
      """
      WITH a AS MATERIALIZED (
        SELECT ?::bigint[] AS ids, ?::bigint[] AS tokens, ?::bigint[] AS delays, ?::bigint[] AS times)
      UPDATE cb_jobs
      SET owner = NULL, token = NULL, attempts = attempts + ?, lost_claims = 0, may_have_run = true,
          due_at = coalesce(
              cb_time(nullif((SELECT times FROM a)[width_bucket(id, (SELECT ids FROM a))], 0)),
              cb_now() + cb_interval((SELECT delays FROM a)[width_bucket(id, (SELECT ids FROM a))]))
      WHERE id = ANY ((SELECT ids FROM a)::bigint[])
        AND token = (SELECT tokens FROM a)[width_bucket(id, (SELECT ids FROM a))]
      RETURNING id, queue, priority, cb_micros(due_at), cb_micros(cb_now())""";

  private static final String RELEASE =
      """
      UPDATE cb_jobs SET owner = NULL, token = NULL, may_have_run = may_have_run OR ?
      WHERE id = ANY (?::bigint[]) AND token = (?::bigint[])[width_bucket(id, ?::bigint[])]
      RETURNING id, queue, priority, cb_micros(due_at), cb_micros(cb_now())""";

  private static final String RECORD_ERRORS =
      """
      INSERT INTO cb_job_errors (job_id, failed_at, attempt, error)
      SELECT id, cb_now(), attempt, error
      FROM unnest(?::bigint[], ?::int[], ?::text[]) AS a (id, attempt, error)""";

  private static final String ENDED_BY =
      """
      SELECT r.id FROM unnest(?::bigint[], ?::bigint[]) AS claim (id, token), cb_result(claim.id) r
      WHERE r.token = claim.token AND r.state::text = ?""";

  /** Which jobs' claims still held, by id, and where those that will run again now lie. */
  public record Written(LongPredicate held, List<Hint.Jobs> hints) {}

  private Settlements() {}

  public static Written write(
      Sessions sessions, Kind kind, List<? extends Settlement> jobs, Notifier notifier) {
    boolean fails = kind == Kind.RETRY || kind == Kind.FAIL || kind == Kind.REFUSE;
    boolean parks =
        RUNNING_AGAIN.contains(kind)
            && jobs.stream().anyMatch(job -> job.claim().keyKind() == GateKey.CONCURRENCY);
    if (!fails && !parks && jobs.stream().noneMatch(job -> job.effects().addsRows())) {
      return sessions.run(session -> move(session, kind, jobs));
    }
    return sessions.atomically(
        session -> {
          Written written = move(session, kind, jobs);
          List<Settlement> held = new ArrayList<>(jobs);
          held.removeIf(job -> !written.held().test(job.claim().id()));
          if (fails) {
            recordFailures(session, held);
          }
          if (parks) {
            Keys.park(session, held.stream().map(job -> job.claim().id()).toList());
          }
          Effects.write(
              Sessions.within(session), held.stream().map(Settlement::effects).toList(), notifier);
          return written;
        });
  }

  private static Written move(Session session, Kind kind, List<? extends Settlement> jobs) {
    long[] ids = Columns.longs(jobs, job -> job.claim().id());
    long[] tokens = Columns.longs(jobs, job -> job.claim().token());
    return switch (kind) {
      case COMPLETE ->
          jobs.size() >= FEWEST_TO_PACK && jobs.stream().allMatch(Settlement::isPlain)
              ? pack(session, ids, tokens)
              : end(
                  session,
                  ids,
                  tokens,
                  "COMPLETED",
                  1,
                  false,
                  jobs.stream().map(Settlement::effects).toList());
      case FAIL -> end(session, ids, tokens, "FAILED", 1, false, List.of());
      case REFUSE -> end(session, ids, tokens, "FAILED", 0, false, List.of());
      case CANCEL -> end(session, ids, tokens, "CANCELLED", 0, false, List.of());
      case EXPIRE -> end(session, ids, tokens, "EXPIRED", 0, false, List.of());
      case RETRY, SNOOZE ->
          giveBack(
              session,
              RETRY,
              ids,
              tokens,
              Columns.longs(jobs, Settlement::delayMicros),
              Columns.longs(jobs, Settlement::timeMicros),
              kind == Kind.RETRY ? 1 : 0);
      case RELEASE, INTERRUPT ->
          giveBack(session, RELEASE, kind == Kind.INTERRUPT, ids, tokens, ids);
    };
  }

  /**
   * Completes one job inside a transaction, and says whether its claim still held. With {@code
   * mustHold}, a lost claim aborts the transaction instead.
   */
  public static boolean complete(
      Session session, ClaimedJob job, Effects effects, boolean mustHold) {
    if (job.isPlainWith(effects)) {
      return session.unplanned().test(COMPLETE_PLAIN, job.id(), job.token(), mustHold);
    }
    long[] id = {job.id()};
    return end(
            session.unplanned(),
            id,
            new long[] {job.token()},
            "COMPLETED",
            1,
            mustHold,
            List.of(effects))
        .held()
        .test(job.id());
  }

  /** Those of the jobs that reached {@code state} under the very claims that are given. */
  public static Set<Long> endedBy(Session session, List<ClaimedJob> jobs, String state) {
    long[] ids = Columns.longs(jobs, ClaimedJob::id);
    long[] tokens = Columns.longs(jobs, ClaimedJob::token);
    return new HashSet<>(session.longs(ENDED_BY, ids, tokens, state));
  }

  /** Ends unclaimed jobs that the caller has locked, in ascending order. */
  static void endUnclaimed(Session session, List<Long> ids, JobState state) {
    if (!ids.isEmpty()) {
      end(session, Columns.longs(ids), new long[ids.size()], state.name(), 0, false, List.of());
    }
  }

  static void recordErrors(Session session, long[] ids, int[] attempts, String[] texts) {
    session.execute(RECORD_ERRORS, ids, attempts, texts);
  }

  private static Written end(
      Session session,
      long[] ids,
      long[] tokens,
      String state,
      int attempts,
      boolean mustHold,
      List<Effects> effects) {
    List<Long> ended =
        session.one(
            END,
            row -> Columns.readLongs(row, 1),
            ids,
            tokens,
            state,
            attempts,
            mustHold,
            Columns.sparse(effects, Effects::output, byte[][]::new),
            Columns.flags(effects, Effects::addsToWorkflow));
    return new Written(new HashSet<>(ended)::contains, List.of());
  }

  private static Written pack(Session session, long[] ids, long[] tokens) {
    LongPredicate held =
        session.one(
            PACK,
            row ->
                row.getArray(1) == null
                    ? id -> true
                    : Set.copyOf(Columns.readLongs(row, 1))::contains,
            ids,
            tokens);
    return new Written(held, List.of());
  }

  private static Written giveBack(Session session, String sql, Object... arguments) {
    Set<Long> ids = new HashSet<>();
    List<Hint.Jobs> hints =
        session.list(
            sql,
            row -> {
              ids.add(row.getLong(1));
              return Hint.of(row.getString(2), row.getInt(3), row.getLong(4), row.getLong(5));
            },
            arguments);
    return new Written(ids::contains, hints);
  }

  private static void recordFailures(Session session, List<Settlement> jobs) {
    long[] holders =
        jobs.stream().filter(Settlement::holdsKey).mapToLong(job -> job.claim().id()).toArray();
    if (holders.length > 0) {
      Keys.hold(session, holders);
    }
    recordErrors(
        session,
        Columns.longs(jobs, job -> job.claim().id()),
        Columns.ints(jobs, job -> job.claim().attempts() + 1),
        Columns.texts(jobs, Settlement::errorText));
  }
}
