package dev.catbird.internal.store;

import dev.catbird.internal.store.Settlement.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Ends claims. Every write names the claim's token, so that a worker which lost its claim changes
 * nothing. Lists are in ascending order of id, with no id twice: {@code width_bucket} then finds a
 * row's arguments by binary search, and no join is left for the planner to get wrong.
 */
public final class Settlements {
  private static final String END =
      "SELECT cb_end_jobs(?::bigint[], ?::bigint[], ?::text::cb_final_state, ?, ?, ?::bytea[], ?::boolean[])";

  // An attempt that ended by itself clears the job of the suspicion that it kills processes.
  private static final String RETRY =
      """
      WITH a AS MATERIALIZED (SELECT ?::bigint[] AS ids, ?::bigint[] AS tokens, ?::bigint[] AS delays)
      UPDATE cb_jobs
      SET owner = NULL, token = NULL, attempts = attempts + 1, lost_claims = 0, may_have_run = true,
          due_at = cb_now()
              + cb_interval((SELECT delays FROM a)[width_bucket(id, (SELECT ids FROM a))])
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
      SELECT id FROM cb_job_results
      WHERE id = ANY (?::bigint[]) AND token = (?::bigint[])[width_bucket(id, ?::bigint[])]
        AND state::text = ?""";

  /** The jobs whose claims still held, and where those that will run again now lie. */
  public record Written(Set<Long> ids, List<Hint.Jobs> hints) {}

  private Settlements() {}

  public static Written write(
      Sessions sessions, Kind kind, List<? extends Settlement> jobs, Notifier notifier) {
    long[] ids = Columns.longs(jobs, job -> job.claim().id());
    long[] tokens = Columns.longs(jobs, job -> job.claim().token());
    return switch (kind) {
      case COMPLETE ->
          withEffects(
              sessions,
              jobs,
              notifier,
              s ->
                  end(
                      s,
                      ids,
                      tokens,
                      "COMPLETED",
                      1,
                      false,
                      jobs.stream().map(Settlement::effects).toList()));
      case CANCEL -> sessions.run(s -> end(s, ids, tokens, "CANCELLED", 0, false, List.of()));
      case FAIL ->
          withErrors(sessions, jobs, s -> end(s, ids, tokens, "FAILED", 1, false, List.of()));
      case REFUSE ->
          withErrors(sessions, jobs, s -> end(s, ids, tokens, "FAILED", 0, false, List.of()));
      case RETRY ->
          withErrors(
              sessions,
              jobs,
              s -> giveBack(s, RETRY, ids, tokens, Columns.longs(jobs, Settlement::delayMicros)));
      case RELEASE, INTERRUPT ->
          sessions.run(s -> giveBack(s, RELEASE, kind == Kind.INTERRUPT, ids, tokens, ids));
    };
  }

  /**
   * Completes one job inside a transaction, and says whether its claim still held. With {@code
   * mustHold}, a lost claim aborts the transaction instead.
   */
  public static boolean complete(
      Session session, ClaimedJob job, Effects effects, boolean mustHold) {
    long[] id = {job.id()};
    return !end(
            session.unplanned(),
            id,
            new long[] {job.token()},
            "COMPLETED",
            1,
            mustHold,
            List.of(effects))
        .ids()
        .isEmpty();
  }

  /** Those of the jobs that reached {@code state} under the very claims that are given. */
  public static Set<Long> endedBy(Session session, List<ClaimedJob> jobs, String state) {
    long[] ids = Columns.longs(jobs, ClaimedJob::id);
    long[] tokens = Columns.longs(jobs, ClaimedJob::token);
    return new HashSet<>(session.longs(ENDED_BY, ids, tokens, ids, state));
  }

  /** Cancels unclaimed jobs that the caller has locked, in ascending order. */
  static void cancel(Session session, List<Long> ids) {
    if (!ids.isEmpty()) {
      end(session, Columns.longs(ids), new long[ids.size()], "CANCELLED", 0, false, List.of());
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
            Columns.flags(effects, added -> !added.jobs().isEmpty()));
    return new Written(new HashSet<>(ended), List.of());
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
    return new Written(ids, hints);
  }

  private static List<Settlement> held(List<? extends Settlement> jobs, Written written) {
    List<Settlement> held = new ArrayList<>(jobs);
    held.removeIf(job -> !written.ids().contains(job.claim().id()));
    return held;
  }

  private static Written withEffects(
      Sessions sessions,
      List<? extends Settlement> jobs,
      Notifier notifier,
      Function<Session, Written> write) {
    if (jobs.stream().noneMatch(job -> job.effects().addsRows())) {
      return sessions.run(write);
    }
    return sessions.atomically(
        session -> {
          Written written = write.apply(session);
          List<Effects> effects = held(jobs, written).stream().map(Settlement::effects).toList();

          Effects.write(Sessions.within(session), effects, notifier);
          return written;
        });
  }

  private static Written withErrors(
      Sessions sessions, List<? extends Settlement> jobs, Function<Session, Written> write) {
    return sessions.atomically(
        session -> {
          Written written = write.apply(session);
          List<Settlement> held = held(jobs, written);
          long[] holders =
              held.stream()
                  .filter(Settlement::holdsKey)
                  .mapToLong(job -> job.claim().id())
                  .toArray();
          if (holders.length > 0) {
            Keys.hold(session, holders);
          }
          recordErrors(
              session,
              Columns.longs(held, job -> job.claim().id()),
              Columns.ints(held, job -> job.claim().attempts() + 1),
              Columns.texts(held, Settlement::errorText));
          return written;
        });
  }
}
