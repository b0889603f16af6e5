package dev.catbird.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a claimed job needs of its message. Only a published one has a topic and a time. */
public record ClaimedMessage(
    Body body,
    Retries retries,
    @Nullable String topic,
    @Nullable String key,
    @Nullable Instant createdAt) {
  static final ClaimedMessage MISSING = of(new Body("null".getBytes(UTF_8), null));

  private static final String FETCH_PLAIN = select("?::bigint[]", false);
  private static final String FETCH_PARTITIONED = select("?::bigint[]", true);

  static ClaimedMessage of(Body body) {
    return new ClaimedMessage(body, Retries.NONE, null, null, null);
  }

  /** The jobs of a bare claim, with their messages. */
  public static List<ClaimedJob> fetch(Session session, List<ClaimedJob> jobs) {
    Map<Long, ClaimedMessage> messages = new HashMap<>(2 * jobs.size());
    session.list(
        session.schema().isPartitioned() ? FETCH_PARTITIONED : FETCH_PLAIN,
        row -> messages.put(row.getLong(1), read(row, 1)) == null,
        Columns.longs(jobs, ClaimedJob::messageId));
    return jobs.stream()
        .map(job -> job.with(messages.getOrDefault(job.messageId(), MISSING)))
        .toList();
  }

  static String select(String ids, boolean partitioned) {
    return "SELECT id, payload, headers, retries, topic, key,"
        + " CASE WHEN topic IS NOT NULL THEN created_at END FROM "
        + (partitioned
            ? "cb_find_messages(" + ids + ")"
            : "cb_messages WHERE id = ANY (" + ids + ")");
  }

  /** Reads the columns of {@link #select}, from this one on. */
  static ClaimedMessage read(ResultSet row, int first) throws SQLException {
    byte[] payload = row.getBytes(first + 1);
    return payload == null
        ? MISSING
        : new ClaimedMessage(
            new Body(payload, row.getBytes(first + 2)),
            Retries.read(row, first + 3),
            row.getString(first + 4),
            row.getString(first + 5),
            Columns.readTimeOrNull(row, first + 6));
  }
}
