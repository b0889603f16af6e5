package dev.catbird.faultrun;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Takes a safeguard out of the schema's functions, under the running workers. */
enum Mutation {
  /** A completion neither names its claim's token, nor fails if it finds no job. */
  NO_FENCE(
      new Edit(
          "cb_end_jobs",
          "coalesce(j.token, 0) = tokens[width_bucket(j.id, (SELECT ids[:]))]",
          "true"),
      new Edit("cb_end_jobs", "IF must_hold AND", "IF false AND"),
      new Edit("cb_complete_job", "token = claim", "true"),
      new Edit("cb_complete_job", "ELSIF must_hold", "ELSIF false")),

  /**
   * Sequencers no longer take turns. The advisory lock is not all that makes them: one also waits
   * for the rows that another is deleting.
   */
  NO_SEQUENCER_LOCK(
      new Edit("cb_give_positions", "PERFORM pg_advisory_xact_lock(", "PERFORM ROW("),
      new Edit(
          "cb_give_positions",
          "SELECT row_id FROM awaiting WHERE before < 50000",
          """
          SELECT ctid FROM catbird.cb_unpositioned
          WHERE ctid = ANY (ARRAY(SELECT row_id FROM awaiting)) FOR UPDATE SKIP LOCKED"""));

  private record Edit(String function, String from, String to) {
    String source(Server server) throws SQLException {
      return server.value(
          String.class, "SELECT pg_get_functiondef(?::regproc)", "catbird." + function);
    }
  }

  private final List<Edit> edits;

  Mutation(Edit... edits) {
    this.edits = List.of(edits);
  }

  /** Returns what puts the safeguard back. */
  AutoCloseable applyTo(Server server) throws SQLException {
    Deque<String> originals = new ArrayDeque<>();
    for (Edit edit : edits) {
      String source = edit.source(server);
      assertThat(source).containsOnlyOnce(edit.from());
      originals.push(source);
      server.execute(source.replace(edit.from(), edit.to()));
      assertThat(edit.source(server)).doesNotContain(edit.from());
    }
    return () -> {
      for (String original : originals) {
        server.execute(original);
      }
    };
  }
}
