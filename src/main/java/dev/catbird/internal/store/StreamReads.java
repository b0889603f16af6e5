package dev.catbird.internal.store;

import dev.catbird.error.PositionExpiredException;
import dev.catbird.stream.internal.Patterns;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the stream. */
public final class StreamReads {
  // One statement, so that the messages and the stream's bounds come from one snapshot. The row
  // without an id has the bounds and the candidates. Index rows are unnested lazily, until there
  // are
  // enough; past the index's end, every message is a candidate. The caller does the ordering, which
  // spares the server from copying each payload into a join and a sort.
  private static final String SCAN =
      """
      WITH candidates AS MATERIALIZED (
        SELECT coalesce(array_agg(position), '{}') AS positions, coalesce(array_agg(id), '{}') AS ids
        FROM (
          SELECT c.* FROM (
            SELECT unnest(?::bigint[]) AS key, ?::bigint AS after
            UNION ALL
            SELECT 0, greatest(?, (SELECT max(last_position) FROM cb_blocks)) WHERE ?) wanted,
          LATERAL (
            SELECT cb_entry_position(last_position, span, entry) AS position, cb_entry_id(entry) AS id
            FROM (
              SELECT last_position, span, unnest(entries[1 + width_bucket(
                  (greatest(0, wanted.after - (last_position - span)) << 52) - 1, entries):]) AS entry
              FROM (SELECT * FROM cb_positions
                    WHERE prefix = wanted.key AND last_position > wanted.after
                    ORDER BY last_position OFFSET 0) p) e
            LIMIT ?) c
          ORDER BY position LIMIT ?) first)
      SELECT 0 AS id, NULL AS topic, NULL AS key, NULL::timestamptz, 0, NULL::json, NULL::json,
             ARRAY[(SELECT pruned_through FROM cb_stream WHERE id),
                   (SELECT coalesce(max(last_position), 0) FROM cb_runs)] || positions || ids
      FROM candidates
      UNION ALL
      SELECT id, topic, key, created_at, size, CASE WHEN size <= ? THEN headers END,
             CASE WHEN size <= ? THEN payload END, NULL
      FROM cb_messages
      WHERE id = ANY ((SELECT ids FROM candidates)::bigint[]) AND topic ^@ ANY (?::text[])
        AND (? = '' OR topic ~ ?)""";

  private static final String BODIES =
      "SELECT id, headers, payload FROM cb_messages WHERE id = ANY (?::bigint[]) AND topic IS NOT NULL";

  private static final int WIDEST_WINDOW = 10_000;

  /** Decoding takes several times a payload's size, so a page gets a small part of the heap. */
  private static final long PAGE_BYTES = Math.min(8 << 20, Runtime.getRuntime().maxMemory() / 32);

  /** A message. Its body is null if bodies were not asked for. */
  public record Found(Envelope envelope, @Nullable Body body) {}

  /** Matching messages, the position to go on from, and the stream's last position. */
  public record Scan(List<Found> found, long position, long last) {
    public boolean atEnd() {
      return position >= last;
    }
  }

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
        return new Scan(found, position, scan.last());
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
      Map<Long, Found> byId = new HashMap<>();
      List<Long> header = new ArrayList<>();
      boolean all = patterns.prefixes().contains("");
      // Bodies that could together pass the page's size are fetched afterwards, as far as they fit.
      long inline = bodies ? bytes / window : -1;
      session.list(
          SCAN,
          row ->
              row.getLong(1) == 0
                  ? header.addAll(Columns.readLongs(row, 8))
                  : byId.put(row.getLong(1), found(row)) == null,
          TopicIndex.keysToRead(patterns.prefixes()),
          after,
          after,
          !all,
          window,
          window,
          inline,
          inline,
          patterns.prefixes().toArray(String[]::new),
          patterns.regex(),
          patterns.regex());
      long prunedThrough = header.get(0);
      long last = header.get(1);
      if (after < prunedThrough) {
        throw new PositionExpiredException(after, prunedThrough + 1);
      }
      int candidates = header.size() / 2 - 1;
      List<Found> found = new ArrayList<>();
      long position = after;
      long room = bytes;
      int seen = 0;
      for (; seen < candidates && found.size() < limit && room > 0; seen++) {
        position = header.get(2 + seen);
        Found message = byId.get(header.get(2 + candidates + seen));
        if (message != null && patterns.matches(message.envelope().topic())) {
          found.add(new Found(message.envelope().at(position), message.body()));
          room -= message.envelope().size();
        }
      }
      if (seen == candidates && candidates < window && found.size() < limit) {
        position = Math.max(after, last);
      }
      return new Scan(bodies ? withBodies(session, found) : found, position, last);
    }

    private List<Found> withBodies(Session session, List<Found> found) {
      long[] large =
          found.stream()
              .filter(message -> message.body() == null)
              .mapToLong(message -> message.envelope().id())
              .toArray();
      if (large.length == 0) {
        return found;
      }
      Map<Long, Body> byId = new HashMap<>();
      session.list(
          BODIES,
          row -> byId.put(row.getLong(1), new Body(row.getBytes(3), row.getBytes(2))) == null,
          large);
      if (byId.size() < large.length) {
        throw new PositionExpiredException(after, Positions.prunedThrough(session) + 1);
      }
      return found.stream()
          .map(
              message ->
                  message.body() == null
                      ? new Found(message.envelope(), byId.get(message.envelope().id()))
                      : message)
          .toList();
    }

    private static Found found(ResultSet row) throws SQLException {
      Envelope envelope =
          new Envelope(
              0,
              row.getLong(1),
              row.getString(2),
              row.getString(3),
              Columns.readTime(row, 4),
              row.getInt(5));
      byte[] payload = row.getBytes(7);
      return new Found(envelope, payload == null ? null : new Body(payload, row.getBytes(6)));
    }
  }
}
