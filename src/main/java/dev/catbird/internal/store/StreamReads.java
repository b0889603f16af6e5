package dev.catbird.internal.store;

import dev.catbird.error.PositionExpiredException;
import dev.catbird.stream.internal.Patterns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the stream. */
public final class StreamReads {
  // One statement, so that the messages and the stream's bounds come from one snapshot. Index rows
  // are unnested lazily, until there are enough candidates. The messages are fetched in one pass
  // over their index, and a FULL JOIN cannot be planned as a nested loop.
  private static final String SCAN =
      """
      WITH candidate AS MATERIALIZED (
        SELECT c.* FROM cb_keys_to_read(?::text[]) AS wanted (key),
        LATERAL (
          SELECT e.* FROM (
            SELECT * FROM cb_positions
            WHERE prefix = wanted.key AND last_position > ?
            ORDER BY last_position) p,
          LATERAL (
            SELECT cb_entry_position(p.last_position, p.span, entry) AS position,
                   cb_entry_id(entry) AS id
            FROM (SELECT unnest(p.entries) AS entry) u
            WHERE entry >= greatest(0, ? - (p.last_position - p.span)) << 52
            ORDER BY entry) e
          LIMIT ?) c
        ORDER BY c.position LIMIT ?)
      SELECT NULL::bigint AS position, max(position), NULL, NULL, NULL::timestamptz, count(*)::int,
             NULL::json, NULL::json, (SELECT pruned_through FROM cb_stream WHERE id),
             (SELECT max(last_position) FROM cb_runs)
      FROM candidate
      UNION ALL
      SELECT position, id, topic, key, created_at, size, headers, payload, NULL, NULL
      FROM (
        SELECT c.position, m.*,
               sum(m.size) OVER (ORDER BY c.position ROWS UNBOUNDED PRECEDING) - m.size AS before
        FROM candidate c FULL JOIN (
          SELECT id, topic, key, created_at, size, CASE WHEN ? THEN headers END AS headers,
                 CASE WHEN ? THEN payload END AS payload
          FROM cb_messages
          WHERE id = ANY (ARRAY(SELECT id FROM candidate)) AND (? = '' OR topic ~ ?)) m ON m.id = c.id
        WHERE coalesce(m.id, 0) > 0
        ORDER BY c.position LIMIT ?) page
      WHERE before < ?""";

  private static final int WIDEST_WINDOW = 10_000;

  /** Decoding takes several times a payload's size, so a page gets a small part of the heap. */
  private static final long PAGE_BYTES = Math.min(8 << 20, Runtime.getRuntime().maxMemory() / 32);

  /** A message. Its body is null if bodies were not asked for. */
  public record Found(Envelope envelope, @Nullable Body body) {}

  /** Matching messages, the position to go on from, and whether that is the stream's end. */
  public record Scan(List<Found> found, long position, boolean atEnd) {}

  private record Bounds(long lastCandidate, int candidates, long prunedThrough, long last) {}

  private StreamReads() {}

  /** Reads on until it has found something or has reached the end. */
  public static Scan read(
      Sessions sessions, long after, int limit, Patterns patterns, boolean bodies) {
    List<Found> found = new ArrayList<>();
    long position = after;
    long bytes = bodies ? PAGE_BYTES : Long.MAX_VALUE;
    for (int window = limit; ; window = Math.min(WIDEST_WINDOW, 4 * window)) {
      Request request =
          new Request(position, window, limit - found.size(), bytes, patterns, bodies);
      Scan scan = sessions.run(request::scan);
      found.addAll(scan.found());
      bytes -= bytesOf(scan.found());
      position = scan.position();
      boolean enough =
          found.size() == limit || bytes <= 0 || (!found.isEmpty() && window == WIDEST_WINDOW);
      if (enough || scan.atEnd()) {
        return new Scan(found, position, scan.atEnd());
      }
    }
  }

  private static long bytesOf(List<Found> found) {
    return found.stream().mapToLong(message -> message.envelope().size()).sum();
  }

  /** Looks at the next {@code window} messages under the patterns' prefixes. */
  private record Request(
      long after, int window, int limit, long bytes, Patterns patterns, boolean bodies) {
    Scan scan(Session session) {
      List<Found> found = new ArrayList<>();
      List<Bounds> first = new ArrayList<>();
      String regex = patterns.regex();
      session.list(
          SCAN,
          row -> row.getLong(1) == 0 ? first.add(bounds(row)) : found.add(found(row)),
          patterns.prefixes().toArray(String[]::new),
          after,
          after,
          window,
          window,
          bodies,
          bodies,
          regex,
          regex,
          limit,
          bytes);
      Bounds bounds = first.get(0);
      if (after < bounds.prunedThrough()) {
        throw new PositionExpiredException(after, bounds.prunedThrough() + 1);
      }
      long position;
      if (found.size() == limit || bytesOf(found) >= bytes) {
        position = found.get(found.size() - 1).envelope().position();
      } else {
        position =
            bounds.candidates() == window ? bounds.lastCandidate() : Math.max(after, bounds.last());
      }
      return new Scan(found, position, position >= bounds.last());
    }

    private static Bounds bounds(ResultSet row) throws SQLException {
      return new Bounds(row.getLong(2), row.getInt(6), row.getLong(9), row.getLong(10));
    }

    private Found found(ResultSet row) throws SQLException {
      Envelope envelope =
          new Envelope(
              row.getLong(1),
              row.getLong(2),
              row.getString(3),
              row.getString(4),
              Columns.readTime(row, 5),
              row.getInt(6));
      return new Found(envelope, bodies ? new Body(row.getBytes(8), row.getBytes(7)) : null);
    }
  }
}
