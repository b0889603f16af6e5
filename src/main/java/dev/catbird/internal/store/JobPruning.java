package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** One pass of retention over some queues' ended jobs and workflows, a small batch at a time. */
public final class JobPruning {
  // A row for each job, so that the limit counts those of a pack.
  private static final String OLD =
      """
      SELECT rule.n, old.id, old.ended_at, unnest(old.jobs)
      FROM unnest(?::text[], ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[])
          WITH ORDINALITY AS rule (queue, type, state, age, since, until, n),
      LATERAL (
        SELECT id, ended_at, %s AND queue = rule.queue
          AND ended_at >= cb_time(rule.since)
          AND ended_at <= least(cb_now() - cb_interval(rule.age), cb_time(nullif(rule.until, 0)))
        ORDER BY ended_at
        FOR UPDATE SKIP LOCKED) old
      LIMIT ?""";

  private static final String TYPES =
      "SELECT queue, cb_ended_types(queue) FROM unnest(?::text[]) AS queue";

  /**
   * A workflow goes whole, by the retention of its first job's queue, counted from its end. One
   * with a failed job is kept as failed jobs are.
   */
  private enum Kind {
    JOBS(
        "cb_members(id, packed) AS jobs FROM cb_job_results"
            + " WHERE NOT grouped AND type = rule.type AND state = rule.state::cb_final_state",
        1000),
    WORKFLOWS(
        "ARRAY[id] AS jobs FROM cb_workflows"
            + " WHERE state IS NOT NULL AND has_failed_job = (rule.state = 'FAILED')",
        100);

    private final String sql;
    private final int batch;

    Kind(String source, int batch) {
      this.sql = OLD.formatted(source);
      this.batch = batch;
    }
  }

  /** {@code since} is where the last batch ended, so that the next walks no dead index entries. */
  private record Rule(String queue, String type, JobState state, long age, long since) {}

  private record Old(int rule, long id, long endedAt) {}

  private record Removed(List<Old> old, int jobs) {}

  private final List<Rule> all = new ArrayList<>();
  private final List<Rule> rules = new ArrayList<>();
  private final Map<String, Long> sparedFrom;
  private Kind kind = Kind.JOBS;
  private boolean typed;

  public JobPruning(Collection<Queue> queues) {
    this(queues, Map.of());
  }

  /** Jobs that completed after their queue's time in {@code sparedFrom} are left alone. */
  public JobPruning(Collection<Queue> queues, Map<String, Long> sparedFrom) {
    this.sparedFrom = sparedFrom;
    for (Queue queue : queues) {
      for (JobState state : JobState.values()) {
        Optional<Duration> age =
            state == JobState.FAILED ? queue.failedRetention() : Optional.of(queue.retention());
        if (state.isFinal() && age.isPresent()) {
          all.add(new Rule(queue.name(), "", state, Micros.of(age.get()), 0));
        }
      }
    }
    rules.addAll(all);
  }

  public boolean isDone() {
    return rules.isEmpty();
  }

  /** Removes the next batch, and says how many jobs that was. */
  public int next(Database database) {
    if (!typed) {
      database.perform(this::splitRulesByType);
    }
    Removed removed = database.atomically(this::remove);
    if (removed.old().size() == kind.batch) {
      Old last = removed.old().get(kind.batch - 1);
      Rule rule = rules.get(last.rule());
      rules.subList(0, last.rule()).clear();
      rules.set(0, new Rule(rule.queue(), rule.type(), rule.state(), rule.age(), last.endedAt()));
    } else {
      rules.clear();
      if (kind == Kind.JOBS) {
        kind = Kind.WORKFLOWS;
        all.stream()
            .filter(rule -> rule.state().compareTo(JobState.FAILED) <= 0)
            .forEach(rules::add);
      }
    }
    return removed.jobs();
  }

  /** The index of ended jobs has their type before their time. */
  private void splitRulesByType(Session session) {
    Object queues = all.stream().map(Rule::queue).distinct().toArray(String[]::new);
    Map<String, List<Rule>> byQueue = all.stream().collect(Collectors.groupingBy(Rule::queue));
    List<Map.Entry<String, String>> types =
        session.list(TYPES, row -> Map.entry(row.getString(1), row.getString(2)), queues);
    rules.clear();
    for (Map.Entry<String, String> type : types) {
      byQueue
          .getOrDefault(type.getKey(), List.of())
          .forEach(
              rule ->
                  rules.add(new Rule(rule.queue(), type.getValue(), rule.state(), rule.age(), 0)));
    }
    typed = true;
  }

  private long until(Rule rule) {
    return kind == Kind.JOBS && rule.state() == JobState.COMPLETED
        ? sparedFrom.getOrDefault(rule.queue(), 0L)
        : 0;
  }

  private Removed remove(Session session) {
    List<Old> old =
        session.list(
            kind.sql,
            row -> new Old(row.getInt(1) - 1, row.getLong(2), Micros.of(Columns.readTime(row, 3))),
            Columns.texts(rules, Rule::queue),
            Columns.texts(rules, Rule::type),
            Columns.texts(rules, rule -> rule.state().name()),
            Columns.longs(rules, Rule::age),
            Columns.longs(rules, Rule::since),
            Columns.longs(rules, this::until),
            kind.batch);
    if (old.isEmpty()) {
      return new Removed(old, 0);
    }
    long[] ids = old.stream().mapToLong(Old::id).distinct().toArray();
    int jobs =
        kind == Kind.JOBS ? JobRemoval.jobs(session, ids) : JobRemoval.workflows(session, ids);
    // Removing a job that held a key notifies.
    session.execute(Database.WAIT_FOR_TURN);
    return new Removed(old, jobs);
  }
}
