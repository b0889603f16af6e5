package dev.catbird.internal.store;

import java.util.List;

/** Every job and message of a test's schema, also those of a transaction that is still open. */
public final class Inventory {
  private static final String JOBS =
      """
      SELECT j.id, j.type, j.state, m.payload
      FROM (
        SELECT id, type, message_id, cb_live_state(token, blocked, waits, parked, due_at) AS state
        FROM cb_jobs l
        WHERE NOT EXISTS (SELECT FROM cb_waits WHERE job_id = l.id AND compensation AND l.workflow_id IS NULL)
        UNION ALL
        SELECT r.id, r.type, r.message_id, r.state::text
        FROM cb_job_results e, unnest(cb_members(e.id, e.packed)) AS job, cb_result(job) r) j
      JOIN cb_messages m ON m.id = j.message_id
      ORDER BY j.id""";
  private static final String MESSAGES =
      "SELECT id, topic, '', payload FROM cb_messages WHERE topic IS NOT NULL ORDER BY id";

  /** A job with its type's name and its state, or a message with its topic. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Item(long id, String name, String state, byte[] payload) {}

  private Inventory() {}

  /** Without compensations whose workflow has not failed. */
  public static List<Item> jobs(Session session) {
    return list(session, JOBS);
  }

  public static List<Item> messages(Session session) {
    return list(session, MESSAGES);
  }

  private static List<Item> list(Session session, String sql) {
    return session.list(
        sql, row -> new Item(row.getLong(1), row.getString(2), row.getString(3), row.getBytes(4)));
  }
}
