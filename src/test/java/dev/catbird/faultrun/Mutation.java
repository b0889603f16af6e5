package dev.catbird.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.Map;

/** Takes a safeguard out of one of the schema's functions, under the running workers. */
enum Mutation {
  /** A completion neither names its claim's token, nor fails if it finds no job. */
  NO_FENCE(
      "cb_end_jobs",
      Map.of(
          "coalesce(j.token, 0) = tokens[width_bucket(j.id, (SELECT ids[:]))]", "true",
          "IF must_hold AND", "IF false AND")),

  /**
   * Sequencers no longer take turns. The advisory lock is not all that makes them: one also waits
   * for the rows that another is deleting.
   */
  NO_SEQUENCER_LOCK(
      "cb_give_positions",
      Map.of(
          "PERFORM pg_advisory_xact_lock(",
          "PERFORM ROW(",
          "SELECT row_id FROM awaiting WHERE before < 50000",
          """
          SELECT ctid FROM catbird.cb_unpositioned
          WHERE ctid = ANY (ARRAY(SELECT row_id FROM awaiting)) FOR UPDATE SKIP LOCKED"""));

  private final String function;
  private final Map<String, String> replacements;

  Mutation(String function, Map<String, String> replacements) {
    this.function = function;
    this.replacements = replacements;
  }

  /** Returns what puts the safeguard back. */
  AutoCloseable applyTo(Server server) throws SQLException {
    String original = source(server);
    String source = original;
    for (Map.Entry<String, String> replacement : replacements.entrySet()) {
      assertThat(source).containsOnlyOnce(replacement.getKey());
      source = source.replace(replacement.getKey(), replacement.getValue());
    }
    server.execute(source);
    assertThat(source(server)).isEqualTo(source).doesNotContain(replacements.keySet());
    return () -> server.execute(original);
  }

  private String source(Server server) throws SQLException {
    return server.value(
        String.class, "SELECT pg_get_functiondef(?::regproc)", "catbird." + function);
  }
}
