package dev.catbird.internal.store;

import java.util.List;
import java.util.OptionalLong;

/** Writes messages for the stream. */
public final class MessageInserts {
  private static final String ADD =
      """
      SELECT ids, holders, cb_now() FROM cb_add_messages(
          ids => ?::bigint[], topics => ?::text[], keys => ?::text[], payloads => ?::bytea[],
          headers => ?::bytea[], deduplication_keys => ?::text[], sender => nullif(?::bigint, -1))""";

  private MessageInserts() {}

  /** Adds all of the messages or none. {@code sender} is present if others are to be woken. */
  public static Inserts.Added add(Sessions sessions, List<MessageRow> rows, OptionalLong sender) {
    return Inserts.write(
        sessions,
        "m",
        rows,
        List.of(),
        (session, chunk, ids) ->
            session.one(
                ADD,
                Inserts.Added::read,
                Columns.longs(ids),
                Columns.texts(chunk, MessageRow::scope),
                Columns.sparse(chunk, row -> row.message().key().orElse(null), String[]::new),
                Columns.sparse(chunk, row -> row.body().payload(), byte[][]::new),
                Columns.sparse(chunk, row -> row.body().headers(), byte[][]::new),
                Columns.sparse(chunk, MessageRow::deduplicationKey, String[]::new),
                sender.orElse(-1)));
  }
}
