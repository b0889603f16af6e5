package dev.catbird.internal.store;

import dev.catbird.job.Count;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds the jobs that a filter matches. With an id, a workflow or a key, those give the candidates.
 * Otherwise each run of an index that the filter touches gives its first few, and those are merged:
 * so the cost follows the number of queues, types and priorities, not of jobs. No index has a live
 * job's type, so a search for one reads each run only to some depth. The row there is the run's
 * edge: what comes after the first edge is not known to be complete.
 */
public final class JobSearch {
  public static final int EXACT_UP_TO = 10_000;

  private static final int SKIMMED = 1000;

  private static final String ARGUMENTS =
      """
      WITH a AS NOT MATERIALIZED (
        SELECT ?::text[] AS states, nullif(?::text, '') AS queue, nullif(?::text, '') AS type,
               cb_time(?) AS first, cb_time(?) AS last, cb_time(?) AS after_time,
               ?::bigint AS after_id, ?::int AS amount, ?::boolean AS thorough,
               nullif(?::int, 0) AS depth, nullif(?::int, 0) AS edge)
      """;

  private static final String LIVE_MATCHES =
      """
      cb_live_state(token, blocked, waits, parked, due_at) = ANY (a.states)
      AND coalesce(j.type = a.type, true)""";

  private static final String PAST_KEY = "{past key}";

  private static final String BY_RUNS =
      ARGUMENTS
          + """
          , q AS MATERIALIZED (
            SELECT queue FROM a WHERE queue IS NOT NULL
            UNION ALL SELECT cb_queue_names() FROM a WHERE queue IS NULL)
          SELECT found.* FROM (
            SELECT r.*, false AS at_edge FROM a, q, cb_ended_types(q.queue) AS t (type),
              unnest(enum_range(NULL::cb_final_state)) AS s (state), unnest('{f,t}'::boolean[]) AS g (grouped),
            LATERAL (
              SELECT * FROM (
                SELECT job AS id, ended_at AS time
                FROM cb_job_results, unnest(cb_members(id, packed)) AS job
                WHERE queue = q.queue AND type = t.type AND state = s.state AND grouped = g.grouped
                  AND ended_at BETWEEN a.first AND a.last) run
              WHERE s.state::text = ANY (a.states) AND coalesce(t.type = a.type, true) AND %2$s
              {first by time}) r
            UNION ALL
            SELECT r.* FROM a, q, cb_priorities(q.queue) AS p (priority),
            LATERAL (
              SELECT greatest(a.first, CASE WHEN 'READY' <> ALL (a.states)
                                            THEN cb_now() + cb_interval(1) END) AS first,
                     least(a.last, CASE WHEN 'SCHEDULED' <> ALL (a.states) THEN cb_now() END) AS last
              ) bound,
            LATERAL (
              (SELECT id, time, at_edge FROM (
                 SELECT *, (row_number() OVER ({order} ROWS CURRENT ROW) = a.edge) IS TRUE AS at_edge FROM (
                   SELECT *, due_at AS time FROM cb_jobs
                   WHERE queue = q.queue AND priority = p.priority AND NOT blocked
                     AND due_at BETWEEN bound.first AND bound.last) run
                 WHERE a.states && '{READY,SCHEDULED}' AND {past key in bounds} {order} LIMIT a.depth) j
               WHERE at_edge OR %1$s {order} LIMIT a.amount)
              UNION ALL
              (SELECT *, false FROM (
                 SELECT id, due_at AS time FROM cb_claimed(q.queue, p.priority, a.thorough) j
                 WHERE due_at BETWEEN a.first AND a.last AND coalesce(j.type = a.type, true)) run
               WHERE 'RUNNING' = ANY (a.states) AND 'READY' <> ALL (a.states) AND %2$s {order} LIMIT a.amount)
              UNION ALL
              (SELECT id, time, at_edge FROM (
                 SELECT *, (row_number() OVER ({order} ROWS CURRENT ROW) = a.edge) IS TRUE AS at_edge FROM (
                   SELECT *, due_at AS time FROM cb_jobs
                   WHERE queue = q.queue AND priority = p.priority AND blocked
                     AND due_at >= greatest(a.first, CASE WHEN 'WAITING' <> ALL (a.states) THEN cb_now() END)
                     AND due_at <= a.last) run
                 WHERE a.states && '{WAITING,SCHEDULED}' AND %2$s {order} LIMIT a.depth) j
               WHERE at_edge OR %1$s {order} LIMIT a.amount)) r) found
          {order} LIMIT (SELECT amount FROM a)"""
              .formatted(LIVE_MATCHES, PAST_KEY);

  // IS TRUE keeps the planner from reaching for another index than the one meant.
  private static final String LIVE =
      "coalesce(j.queue = a.queue, true) AND (due_at BETWEEN a.first AND a.last) IS TRUE AND "
          + LIVE_MATCHES;

  private static final String ENDED =
      """
      coalesce(j.queue = a.queue, true) AND coalesce(j.type = a.type, true)
      AND state::text = ANY (a.states) AND (ended_at BETWEEN a.first AND a.last) IS TRUE""";

  private static final String BY_CANDIDATES =
      ARGUMENTS
          + """
          , b AS MATERIALIZED (SELECT ?::bigint AS id, ?::bigint AS workflow, ?::text AS key),
          scopes AS (
            WITH RECURSIVE s AS (
              SELECT kind, '' COLLATE "C" AS scope FROM unnest('{j,u}'::"char"[]) AS kind
              UNION ALL
              SELECT kind, (SELECT min(scope) FROM cb_keys k WHERE k.kind = s.kind AND k.scope > s.scope)
              FROM s WHERE scope IS NOT NULL)
            SELECT * FROM s),
          keyed AS MATERIALIZED (
            SELECT (SELECT holder FROM cb_keys k
                    WHERE k.kind = scopes.kind AND k.scope = scopes.scope AND k.key = b.key) AS id
            FROM b, scopes WHERE b.key <> ''
            UNION
            SELECT j.id FROM b, unnest(ARRAY['o' || b.key, 'c' || b.key]) AS k (key), LATERAL (
              SELECT id FROM cb_job_results WHERE key = k.key
              UNION ALL
              SELECT l.id FROM cb_queue_names() AS q (queue), LATERAL (
                SELECT id FROM cb_jobs WHERE queue = q.queue AND key = k.key OFFSET 0) l) j
            WHERE b.key <> ''),
          candidates AS MATERIALIZED (
            SELECT CASE WHEN b.id <> 0 THEN ARRAY[b.id]
                        WHEN b.workflow <> 0 THEN b.workflow || ARRAY(
                          SELECT id FROM cb_jobs WHERE workflow_id = b.workflow UNION ALL
                          SELECT id FROM cb_job_results WHERE workflow_id = b.workflow)
                        ELSE ARRAY(SELECT id FROM keyed) END AS ids
            FROM b)
          SELECT id, time, false AS at_edge FROM a, (
            SELECT id, due_at AS time, workflow_id FROM a, cb_jobs j
            WHERE id = ANY ((SELECT ids FROM candidates)::bigint[]) AND %s
            UNION ALL
            SELECT id, ended_at, workflow_id
            FROM a, (SELECT DISTINCT unnest(ids) AS job FROM candidates) c, cb_result(c.job) j
            WHERE %s) found
          WHERE %s AND (SELECT workflow FROM b) IN (0, coalesce(workflow_id, id))
            AND ((SELECT key FROM b) = '' OR id IN (SELECT id FROM keyed))
          {order} LIMIT (SELECT amount FROM a)"""
              .formatted(LIVE, ENDED, PAST_KEY);

  private static final String SAMPLE =
      ARGUMENTS
          + """
          , %1$s
          SELECT ((SELECT count(*) FROM a, cb_jobs j TABLESAMPLE SYSTEM ((SELECT 100 * live FROM share))
                   WHERE a.states && '{WAITING,SCHEDULED,READY,RUNNING}' AND %2$s) / live
                + (SELECT coalesce(sum(cardinality(cb_members(id, packed))), 0)
                   FROM a, cb_job_results j TABLESAMPLE SYSTEM ((SELECT 100 * ended FROM share))
                   WHERE a.states && '{COMPLETED,FAILED,CANCELLED,EXPIRED}' AND %3$s) / ended)::bigint
          FROM share"""
              .formatted(JobSample.SHARE, LIVE, ENDED);

  private static final String COUNT =
      "SELECT count(*) FILTER (WHERE NOT at_edge), bool_or(at_edge) IS NOT TRUE FROM (%s) matches";

  private static final String DEEP =
      """
      SELECT EXISTS (
        SELECT FROM cb_queue_names() AS q (name), LATERAL (
          SELECT FROM cb_jobs WHERE queue = q.name AND NOT blocked AND due_at <= cb_now() OFFSET 0) j
        WHERE ? IN ('', q.name) OFFSET ?)""";

  static final long END_OF_TIME = Micros.of(Instant.parse("+10000-01-02T00:00:00Z"));

  /**
   * The two statements, for one order. Without an order the first LIMIT ends the search. A scan
   * starts at the page's key and at no other bound, so {@code start} moves that key up to the
   * bounds.
   */
  private enum Order {
    OLDEST_FIRST(
        "ORDER BY time, id",
        "(time, id) > (%s, a.after_id)",
        "greatest(a.after_time, bound.first - cb_interval(1))"),
    NEWEST_FIRST(
        "ORDER BY time DESC, id DESC",
        "(time, id) < (%s, a.after_id)",
        "least(a.after_time, bound.last + cb_interval(1))"),
    ANY("", "true", "");

    private final String byRuns;
    private final String byCandidates;

    Order(String order, String pastKey, String start) {
      UnaryOperator<String> fill =
          sql ->
              sql.replace("{order}", order)
                  .replace("{past key}", pastKey.formatted("a.after_time"))
                  .replace("{past key in bounds}", pastKey.formatted(start))
                  // That index has no ids, and a planner that is asked for them may sort a whole
                  // run.
                  .replace(
                      "{first by time}",
                      order.isEmpty()
                          ? "LIMIT a.amount"
                          : order.substring(0, order.indexOf(','))
                              + " FETCH FIRST (a.amount) ROWS WITH TIES");
      this.byRuns = fill.apply(BY_RUNS);
      this.byCandidates = fill.apply(BY_CANDIDATES);
    }
  }

  /** A job's place in a list. {@code time} is in microseconds. */
  public record Mark(long time, long id) {}

  /** A page's jobs, and where the next one starts, if there may be one. */
  public record Found(List<Mark> marks, Optional<Mark> next) {}

  private record Hit(Mark mark, boolean atEdge) {}

  /** How many live jobs of each run are read, where 0 is all, and whether the last is an edge. */
  private record Reach(int depth, boolean marksEdge, boolean thorough) {
    static final Reach ALL = new Reach(0, false, false);

    static Reach forType(JobFilter filter, int depth, boolean marksEdge, boolean thorough) {
      return new Reach(filter.type().isPresent() ? depth : 0, marksEdge, thorough);
    }

    int edge() {
      return marksEdge ? depth : 0;
    }
  }

  private JobSearch() {}

  /**
   * The next matches in the filter's order, whatever it takes to find them. {@code thorough} finds
   * running jobs however deep.
   */
  public static List<Mark> find(
      Session session, JobFilter filter, @Nullable Mark after, int limit, boolean thorough) {
    return hits(session, filter, after, limit, new Reach(0, false, thorough)).stream()
        .map(Hit::mark)
        .toList();
  }

  /**
   * A page that ends early at an edge. The job there is its last, and may not match: the caller
   * checks.
   */
  public static Found list(Session session, JobFilter filter, @Nullable Mark after, int limit) {
    Reach reach = Reach.forType(filter, EXACT_UP_TO, true, false);
    return page(hits(session, filter, after, limit + 1, reach), limit);
  }

  /** A page that goes on past the depth of a run, and so may miss some of its jobs. */
  public static Found skim(Session session, JobFilter filter, @Nullable Mark after, int limit) {
    Reach reach = Reach.forType(filter, Math.max(SKIMMED, limit + 1), false, false);
    return page(hits(session, filter, after, limit + 1, reach), limit);
  }

  private static Found page(List<Hit> hits, int limit) {
    List<Mark> marks = new ArrayList<>();
    for (Hit hit : hits) {
      marks.add(hit.mark());
      if (hit.atEdge() || (marks.size() == limit && hits.size() > limit)) {
        return new Found(marks, Optional.of(hit.mark()));
      }
    }
    return new Found(marks, Optional.empty());
  }

  private static List<Hit> hits(
      Session session, JobFilter filter, @Nullable Mark after, int limit, Reach reach) {
    Order order = filter.isNewestFirst() ? Order.NEWEST_FIRST : Order.OLDEST_FIRST;
    return session.list(
        hasCandidates(filter) ? order.byCandidates : order.byRuns,
        row ->
            new Hit(
                new Mark(Micros.of(Columns.readTime(row, 2)), row.getLong(1)), row.getBoolean(3)),
        arguments(filter, order, after, limit, reach));
  }

  public static Count count(Session session, JobFilter filter) {
    boolean deep =
        !hasCandidates(filter)
            && filter.states().contains(JobState.RUNNING)
            && !filter.states().contains(JobState.READY)
            && session.test(DEEP, filter.queue().orElse(""), EXACT_UP_TO);
    return count(
        session,
        filter,
        deep,
        () -> session.longs(SAMPLE, arguments(filter, Order.ANY, null, 0, Reach.ALL)).get(0));
  }

  /**
   * Counts, and asks for the estimate if there are too many. In a {@code deep} backlog, running
   * jobs are looked for only at its head.
   */
  public static Count count(
      Session session, JobFilter filter, boolean deep, LongSupplier estimate) {
    boolean narrow = hasCandidates(filter);
    int limit = narrow ? Integer.MAX_VALUE : EXACT_UP_TO + 1;
    Count found =
        session.one(
            COUNT.formatted(narrow ? Order.ANY.byCandidates : Order.ANY.byRuns),
            row -> new Count(row.getLong(1), row.getBoolean(2)),
            arguments(
                filter,
                Order.ANY,
                null,
                limit,
                Reach.forType(filter, EXACT_UP_TO + 1, true, !deep)));
    return found.exact() && (narrow || found.value() <= EXACT_UP_TO)
        ? new Count(found.value(), !deep)
        : new Count(Math.max(found.value(), estimate.getAsLong()), false);
  }

  private static boolean hasCandidates(JobFilter filter) {
    return filter.id().isPresent() || filter.workflow().isPresent() || filter.key().isPresent();
  }

  private static Object[] arguments(
      JobFilter filter, Order order, @Nullable Mark after, int limit, Reach reach) {
    boolean back = order == Order.NEWEST_FIRST;
    Mark key =
        Objects.requireNonNullElse(after, new Mark(back ? END_OF_TIME : -END_OF_TIME / 1000, 0));
    long first = filter.timeFrom().map(Micros::of).orElse(-END_OF_TIME / 1000);
    long last = filter.timeBefore().map(time -> Micros.of(time) - 1).orElse(END_OF_TIME);
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                Columns.texts(filter.states(), JobState::name),
                filter.queue().orElse(""),
                filter.type().orElse(""),
                back ? first : Math.max(first, key.time()),
                back ? Math.min(last, key.time()) : last,
                key.time(),
                key.id(),
                limit,
                reach.thorough(),
                reach.depth(),
                reach.edge()));
    if (hasCandidates(filter)) {
      arguments.addAll(
          List.of(asked(filter.id()), asked(filter.workflow()), filter.key().orElse("")));
    }
    return arguments.toArray();
  }

  /** No job has the id 0, which here means none was asked for; so one that is, becomes -1. */
  private static long asked(OptionalLong id) {
    return id.equals(OptionalLong.of(0)) ? -1 : id.orElse(0);
  }
}
