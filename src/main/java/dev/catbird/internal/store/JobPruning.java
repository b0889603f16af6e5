package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One pass of retention over some queues' ended jobs, a small batch at a time. */
public final class JobPruning {
  private static final int BATCH = 1000;

  private static final String PRUNE =
      """
      WITH old AS MATERIALIZED (
        SELECT rule.n, r.*
        FROM unnest(?::text[], ?::text[], ?::bigint[], ?::bigint[])
            WITH ORDINALITY AS rule (queue, state, age, since, n),
        LATERAL (
          SELECT id, ended_at, message_id, position, queue, key, state FROM cb_job_results
          WHERE queue = rule.queue AND state = rule.state::cb_final_state
            AND ended_at >= cb_time(rule.since) AND ended_at <= cb_now() - cb_interval(rule.age)
          ORDER BY ended_at
          FOR UPDATE SKIP LOCKED) r
        LIMIT ?),
      results AS (DELETE FROM cb_job_results WHERE id = ANY (ARRAY(SELECT id FROM old))),
      messages AS (DELETE FROM cb_messages WHERE id = ANY (ARRAY(SELECT id FROM old))),
      keys AS (DELETE FROM cb_keys WHERE holder = ANY (ARRAY(SELECT id FROM old))),
      errors AS (DELETE FROM cb_job_errors WHERE job_id = ANY (ARRAY(SELECT id FROM old)))
      SELECT n, ended_at, id, message_id, position, CASE WHEN state = 'FAILED' THEN key END FROM old""";

  private static final String FREE_KEYS = "SELECT cb_free_keys(?::bigint[], ?::text[], ?::text[])";

  /** {@code since} is where the last batch ended, so that the next walks no dead index entries. */
  private record Rule(String queue, JobState state, long age, long since) {}

  private record Removed(int rule, long endedAt, StreamPruning.Use use, @Nullable String heldKey) {}

  private final List<Rule> rules = new ArrayList<>();

  public JobPruning(Collection<Queue> queues) {
    for (Queue queue : queues) {
      for (JobState state : JobState.values()) {
        Optional<Duration> age =
            state == JobState.FAILED ? queue.failedRetention() : Optional.of(queue.retention());
        if (state.isFinal() && age.isPresent()) {
          rules.add(new Rule(queue.name(), state, Micros.of(age.get()), 0));
        }
      }
    }
  }

  public boolean isDone() {
    return rules.isEmpty();
  }

  /** Removes the next batch, and says how many jobs that was. */
  public int next(Database database) {
    List<Removed> removed = database.atomically(this::remove);
    if (removed.size() < BATCH) {
      rules.clear();
    } else {
      Removed last = removed.get(BATCH - 1);
      Rule rule = rules.get(last.rule());
      rules.subList(0, last.rule()).clear();
      rules.set(0, new Rule(rule.queue(), rule.state(), rule.age(), last.endedAt()));
    }
    return removed.size();
  }

  private List<Removed> remove(Session session) {
    List<Removed> removed =
        session.list(
            PRUNE,
            row ->
                new Removed(
                    row.getInt(1) - 1,
                    Micros.of(Columns.readTime(row, 2)),
                    new StreamPruning.Use(row.getLong(3), row.getLong(4), row.getLong(5)),
                    row.getString(6)),
            Columns.texts(rules, Rule::queue),
            Columns.texts(rules, rule -> rule.state().name()),
            Columns.longs(rules, Rule::age),
            Columns.longs(rules, Rule::since),
            BATCH);
    List<StreamPruning.Use> uses =
        removed.stream().map(Removed::use).filter(use -> use.position() > 0).toList();
    if (!uses.isEmpty()) {
      StreamPruning.release(session, uses);
    }
    List<Removed> holders = removed.stream().filter(job -> job.heldKey() != null).toList();
    if (!holders.isEmpty()) {
      session.execute(
          FREE_KEYS,
          Columns.longs(holders, job -> job.use().job()),
          Columns.texts(holders, job -> rules.get(job.rule()).queue()),
          Columns.texts(holders, Removed::heldKey));
    }
    return removed;
  }
}
