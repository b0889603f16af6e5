package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import dev.catbird.job.SignalResult;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** What callers ask of a workflow, and do to it. */
public final class Workflows {
  private static final String STATE = "SELECT cb_workflow_state(?)";

  private static final String ENDED =
      "SELECT id FROM unnest(?::bigint[]) AS id WHERE cb_workflow_state(id) <> 'RUNNING'";

  private static final String SIGNAL =
      "SELECT cb_send_signal(?, ?, convert_from(?, 'UTF8')::json, nullif(?::bigint, -1))";

  private static final String CANCEL =
      """
      WITH allowed AS MATERIALIZED (
        SELECT id FROM (SELECT ?::bigint AS id) a
        WHERE cb_workflow_state(id) = 'RUNNING'
          AND (SELECT verdict FROM cb_workflows w WHERE w.id = a.id) IS NULL),
      marked AS (INSERT INTO cb_workflow_cancels SELECT id FROM allowed ON CONFLICT DO NOTHING)
      SELECT cb_notify(0, 'workflows') FROM allowed""";

  private Workflows() {}

  public static Optional<JobState> state(Session session, long id) {
    return session
        .one(STATE, row -> Optional.ofNullable(row.getString(1)), id)
        .map(JobState::valueOf);
  }

  /** Those of the workflows that have ended. */
  public static List<Long> ended(Session session, Collection<Long> ids) {
    return session.longs(ENDED, Columns.longs(ids));
  }

  public static SignalResult signal(
      Session session, long id, String name, byte[] value, OptionalLong sender) {
    return SignalResult.valueOf(
        session
            .unplanned()
            .one(SIGNAL, row -> row.getString(1), id, name, value, sender.orElse(-1)));
  }

  /** Says whether the workflow was running, and not yet compensating. */
  public static boolean cancel(Session session, long id) {
    return session.first(CANCEL, row -> true, id).isPresent();
  }
}
