package dev.catbird.internal.store;

import dev.catbird.stream.NewMessage;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/**
 * Writes many jobs or messages that need nothing looked up, by {@code COPY}. The server fills a
 * page at a time where an INSERT places each row alone, and does so while the next payloads are
 * encoded.
 */
public final class BulkInserts {
  /** With fewer, the extra round trips cost more than they gain. */
  private static final int FEWEST = 500;

  private static final int IDS_PER_ROW = 10_000;

  // Unless another writer drew ids in between, the first says them all.
  private static final String BEGIN =
      """
      SELECT ids[1], cb_now(),
             CASE WHEN ids[cardinality(ids)] - ids[1] >= cardinality(ids) THEN ids END
      FROM cb_next_ids(?) AS ids""";

  private static final String JOB_MESSAGES =
      "COPY cb_messages (id, created_at, headers, payload) FROM STDIN (FORMAT binary)";

  private static final String JOBS =
      "COPY cb_jobs (id, message_id, due_at, priority, payload_size, queue, type) FROM STDIN (FORMAT binary)";

  private static final String MESSAGES =
      "COPY cb_messages (id, created_at, size, topic, key, headers, payload) FROM STDIN (FORMAT binary)";

  private static final String AWAIT_POSITIONS =
      "SELECT cb_await_positions(?::bigint[], cb_time(?), nullif(?::bigint, -1))";

  private BulkInserts() {}

  public static boolean suitsJobs(List<JobRow> rows) {
    return rows.size() >= FEWEST && rows.stream().allMatch(JobRow::isSelfContained);
  }

  public static boolean suitsMessages(List<NewMessage> messages) {
    return messages.size() >= FEWEST
        && messages.stream().allMatch(message -> message.deduplicationKey().isEmpty());
  }

  /** Adds jobs whose bodies are given by index, in a transaction. It wakes nobody. */
  public static Inserts.Added addJobs(
      Session session, List<JobRow> rows, IntFunction<Body> bodies) {
    Inserts.Added added = begin(session, rows.size());
    int[] sizes = new int[rows.size()];
    CopyRows.write(
        session,
        JOB_MESSAGES,
        4,
        rows.size(),
        (out, i) -> {
          Body body = bodies.apply(i);
          sizes[i] = body.size();
          out.int8(added.ids().get(i))
              .time(added.now())
              .bytes(body.headers())
              .bytes(body.payload());
        });
    CopyRows.write(
        session,
        JOBS,
        7,
        rows.size(),
        (out, i) -> {
          JobRow row = rows.get(i);
          long id = added.ids().get(i);
          out.int8(id)
              .int8(id)
              .time(row.dueAt(added.now()))
              .int4(row.job().priority())
              .int4(sizes[i])
              .text(row.queue())
              .text(row.scope());
        });
    return added;
  }

  /** Adds messages whose bodies are given by index, in a transaction. */
  public static Inserts.Added addMessages(
      Session session, List<NewMessage> messages, IntFunction<Body> bodies, OptionalLong sender) {
    Inserts.Added added = begin(session, messages.size());
    CopyRows.write(
        session,
        MESSAGES,
        7,
        messages.size(),
        (out, i) -> {
          NewMessage message = messages.get(i);
          Body body = bodies.apply(i);
          out.int8(added.ids().get(i))
              .time(added.now())
              .int4(body.size())
              .text(message.topic())
              .text(message.key().orElse(null))
              .bytes(body.headers())
              .bytes(body.payload());
        });
    for (int from = 0; from < messages.size(); from += IDS_PER_ROW) {
      List<Long> ids = added.ids().subList(from, Math.min(messages.size(), from + IDS_PER_ROW));
      session
          .unplanned()
          .execute(AWAIT_POSITIONS, Columns.longs(ids), added.now(), sender.orElse(-1));
    }
    return added;
  }

  private static Inserts.Added begin(Session session, int rows) {
    return session
        .unplanned()
        .one(
            BEGIN,
            row -> {
              long first = row.getLong(1);
              List<Long> ids =
                  row.getArray(3) == null
                      ? LongStream.range(first, first + rows).boxed().toList()
                      : Columns.readLongs(row, 3);
              return new Inserts.Added(ids, ids, Micros.of(Columns.readTime(row, 2)));
            },
            rows);
  }
}
