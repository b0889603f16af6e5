package dev.catbird.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** What writing jobs and writing messages have in common: chunks, and deduplication keys. */
public final class Inserts {
  /** Small enough for both ends to hold several copies of. */
  private static final int CHUNK_ROWS = 10_000;

  private static final int CHUNK_BYTES = 4 << 20;

  private static final String NEXT_IDS = "SELECT cb_next_ids(?)";
  private static final String TAKE_KEYS =
      "SELECT cb_take_keys(?::text::\"char\", ?::bigint[], ?::text[], ?::text[])";

  private static final String TAKE_UNIQUE_KEYS =
      "SELECT FROM cb_take_unique_keys(?::bigint[], ?::text[], ?::text[])";

  /** What is to be written. */
  public interface Row {
    int size();

    /** What the deduplication key is unique within. */
    String scope();

    @Nullable String deduplicationKey();

    default @Nullable String uniqueKey() {
      return null;
    }

    /** Whether writing it may turn out to stand for another. */
    default boolean mayBeDuplicate() {
      return deduplicationKey() != null || uniqueKey() != null;
    }
  }

  /** Writes one chunk, under the given ids or, if there are none, under new ones. */
  @FunctionalInterface
  interface ChunkWriter<R> {
    Added write(Session session, List<R> rows, List<Long> ids);
  }

  /**
   * For each row its own id and the id that stands for it, which differ for a duplicate; and the
   * database's time when the first was written.
   */
  public record Added(List<Long> ids, List<Long> holders, long now) {
    static Added read(ResultSet row) throws SQLException {
      return new Added(
          Columns.readLongs(row, 1),
          Columns.readLongs(row, 2),
          Micros.of(Columns.readTime(row, 3)));
    }

    static Added readOne(ResultSet row) throws SQLException {
      return one(row.getLong(1), Micros.of(Columns.readTime(row, 2)));
    }

    public static Added one(long id, long now) {
      return new Added(List.of(id), List.of(id), now);
    }

    /**
     * An answer for each row, made from the id that stands for it and whether it is a duplicate.
     */
    public <T> List<T> answers(BiFunction<Long, Boolean, T> answer) {
      List<T> answers = new ArrayList<>(ids.size());
      for (int i = 0; i < ids.size(); i++) {
        answers.add(answer.apply(holders.get(i), !holders.get(i).equals(ids.get(i))));
      }
      return Collections.unmodifiableList(answers);
    }
  }

  private Inserts() {}

  /** Writes all of the rows or none. */
  static <R extends Row> Added write(
      Sessions sessions, String keyKind, List<R> rows, List<Long> given, ChunkWriter<R> writer) {
    List<List<R>> chunks = chunks(rows);
    if (chunks.size() == 1) {
      // Only a key makes the statement read, and so makes its isolation level matter.
      boolean keyed = rows.stream().anyMatch(Row::mayBeDuplicate);
      return sessions.run(
          session -> writer.write(keyed ? session.unplanned() : session.bare(), rows, given));
    }
    return sessions.atomically(
        session -> {
          List<Long> taken = takeKeys(session, keyKind, rows, given);
          List<Long> ids = new ArrayList<>(rows.size());
          List<Long> holders = new ArrayList<>(rows.size());
          long now = Long.MAX_VALUE;
          for (List<R> chunk : chunks) {
            List<Long> chunkIds =
                taken.isEmpty() ? taken : taken.subList(ids.size(), ids.size() + chunk.size());
            Added added = writer.write(session, chunk, chunkIds);
            ids.addAll(added.ids());
            holders.addAll(added.holders());
            now = Math.min(now, added.now());
          }
          return new Added(ids, holders, now);
        });
  }

  /** All keys are taken in one sorted statement: chunk by chunk, two calls could deadlock. */
  private static <R extends Row> List<Long> takeKeys(
      Session session, String kind, List<R> rows, List<Long> given) {
    String[] keys = Columns.sparse(rows, Row::deduplicationKey, String[]::new);
    String[] uniqueKeys = Columns.sparse(rows, Row::uniqueKey, String[]::new);
    if (keys.length + uniqueKeys.length == 0) {
      return given;
    }
    List<Long> ids = given.isEmpty() ? nextIds(session, rows.size()) : given;
    String[] scopes = Columns.texts(rows, Row::scope);
    take(session, kind, ids, scopes, keys);
    if (uniqueKeys.length > 0) {
      session.execute(TAKE_UNIQUE_KEYS, Columns.longs(ids), scopes, uniqueKeys);
    }
    return ids;
  }

  static List<Long> nextIds(Session session, int amount) {
    return session.one(NEXT_IDS, row -> Columns.readLongs(row, 1), amount);
  }

  /** Answers with the holder of each key. */
  static List<Long> take(
      Session session, String kind, List<Long> ids, String[] scopes, String[] keys) {
    return session.one(
        TAKE_KEYS, row -> Columns.readLongs(row, 1), kind, Columns.longs(ids), scopes, keys);
  }

  private static <R extends Row> List<List<R>> chunks(List<R> rows) {
    List<List<R>> chunks = new ArrayList<>();
    int from = 0;
    long bytes = 0;
    for (int to = 1; to <= rows.size(); to++) {
      bytes += rows.get(to - 1).size();
      if (to == rows.size() || to - from == CHUNK_ROWS || bytes >= CHUNK_BYTES) {
        chunks.add(rows.subList(from, to));
        from = to;
        bytes = 0;
      }
    }
    return chunks;
  }
}
