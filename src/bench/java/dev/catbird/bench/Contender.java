package dev.catbird.bench;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A job library in the comparison, or something that is driven like one: a stream, whose jobs are
 * its messages.
 *
 * @param id selects it in {@code bench.peers}
 * @param drainSettings the settings to try for draining, of which the best is used
 * @param latencySettings the same for latency
 */
record Contender(
    String id,
    String name,
    Launcher launcher,
    UnsettledJobs unsettled,
    MaxJobs maxJobs,
    Wakeups wakeups,
    List<Map<String, Integer>> drainSettings,
    List<Map<String, Integer>> latencySettings) {

  /** For a library that runs one way only. */
  Contender(
      String id,
      String name,
      Launcher launcher,
      UnsettledJobs unsettled,
      MaxJobs maxJobs,
      Wakeups wakeups) {
    this(id, name, launcher, unsettled, maxJobs, wakeups, List.of(Map.of()), List.of(Map.of()));
  }

  /** The most jobs that it is given in one run, so that a slow library ends in seconds. */
  record MaxJobs(int toDrain, int toEnqueue) {
    static final MaxJobs ANY = new MaxJobs(Integer.MAX_VALUE, Integer.MAX_VALUE);
  }

  interface Launcher {
    ChildProcess launch() throws IOException, InterruptedException, MissingRuntimeException;
  }

  /**
   * The rows of jobs that have not ended. An index on {@code key} finds one quickly. In the
   * condition, {@code $schema} is the schema.
   */
  record UnsettledJobs(String table, String key, String condition) {
    String select(String expression, String schema) {
      return "SELECT %s FROM %s.%s WHERE %s"
          .formatted(expression, schema, table, condition.replace("$schema", schema));
    }
  }

  /** Whose enqueues wake an idle worker. Any other job waits for the next poll. */
  enum Wakeups {
    NONE,
    SAME_PROCESS,
    ANY_PROCESS
  }
}
