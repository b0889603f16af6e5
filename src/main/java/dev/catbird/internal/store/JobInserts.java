package dev.catbird.internal.store;

import dev.catbird.job.Enqueued;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Writes new jobs. */
public final class JobInserts {
  // The commonest enqueue, at 1.6 times the rate that ADD has for one job. It reads nothing, so it
  // needs neither our planner settings nor our isolation level.
  private static final String ADD_PLAIN =
      """
      WITH message AS (
        INSERT INTO cb_messages (id, created_at, payload)
        VALUES (nextval($$cb_ids$$), cb_now(), convert_from(?, 'UTF8')::json)
        RETURNING id)
      INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, queue, type)
      SELECT id, id, cb_now(), ?, ?, ?, ? FROM message
      RETURNING id, due_at""";

  private static final String ADD_PLAIN_AND_WAKE =
      ADD_PLAIN + ", cb_wake(?, queue, priority, due_at)";

  private static final String ADD =
      """
      SELECT ids, holders, cb_now()
      FROM cb_add_jobs(?::bigint[], ?::text[], ?::text[], ?::bytea[], ?::bytea[], ?::int[],
                       ?::bigint[], ?::bigint[], ?::text[], nullif(?::bigint, -1))""";

  private static final String NEXT_IDS = "SELECT cb_next_ids(?)";
  private static final String TAKE_KEYS = "SELECT cb_take_keys(?::bigint[], ?::text[], ?::text[])";

  /** The answers in the order of the jobs, and the database's time when the first was written. */
  public record Added(List<Enqueued> answers, long now) {}

  private JobInserts() {}

  /** Adds all of the jobs or none. {@code sender} is present if other processes are to be woken. */
  public static Added add(Sessions sessions, List<JobRow> rows, OptionalLong sender) {
    if (rows.size() == 1 && isPlain(rows.get(0))) {
      return sessions.run(session -> addPlain(session.bare(), rows.get(0), sender));
    }
    List<List<JobRow>> chunks = Chunks.of(rows, JobRow::size);
    return chunks.size() == 1
        ? sessions.run(session -> addChunk(session, rows, List.of(), sender))
        : sessions.atomically(session -> addChunks(session, rows, chunks, sender));
  }

  private static boolean isPlain(JobRow row) {
    return row.headers() == null && row.key() == null && row.delay() == null && row.time() == null;
  }

  private static Added addPlain(Session session, JobRow row, OptionalLong sender) {
    Session.Row<Added> read =
        result ->
            new Added(
                List.of(new Enqueued(result.getLong(1), false)),
                Micros.of(Columns.readTime(result, 2)));
    int priority = row.job().priority();
    return sender.isEmpty()
        ? session.one(ADD_PLAIN, read, row.payload(), priority, row.size(), row.queue(), row.type())
        : session.one(
            ADD_PLAIN_AND_WAKE,
            read,
            row.payload(),
            priority,
            row.size(),
            row.queue(),
            row.type(),
            sender.getAsLong());
  }

  private static Added addChunks(
      Session session, List<JobRow> rows, List<List<JobRow>> chunks, OptionalLong sender) {
    // All keys are taken first, in one sorted statement: chunk by chunk, two calls could deadlock.
    List<Long> ids = List.of();
    String[] keys = Columns.sparse(rows, JobRow::key, String[]::new);
    if (keys.length > 0) {
      ids = session.one(NEXT_IDS, row -> Columns.readLongs(row, 1), rows.size());
      session.execute(TAKE_KEYS, Columns.longs(ids), Columns.texts(rows, JobRow::type), keys);
    }
    List<Enqueued> answers = new ArrayList<>(rows.size());
    long now = Long.MAX_VALUE;
    for (List<JobRow> chunk : chunks) {
      int from = answers.size();
      List<Long> chunkIds = ids.isEmpty() ? ids : ids.subList(from, from + chunk.size());
      Added added = addChunk(session, chunk, chunkIds, sender);
      answers.addAll(added.answers());
      now = Math.min(now, added.now());
    }
    return new Added(answers, now);
  }

  private static Added addChunk(
      Session session, List<JobRow> rows, List<Long> ids, OptionalLong sender) {
    return session.one(
        ADD,
        result ->
            new Added(
                answers(Columns.readLongs(result, 1), Columns.readLongs(result, 2)),
                Micros.of(Columns.readTime(result, 3))),
        Columns.longs(ids),
        Columns.texts(rows, JobRow::queue),
        Columns.texts(rows, JobRow::type),
        Columns.sparse(rows, JobRow::payload, byte[][]::new),
        Columns.sparse(rows, JobRow::headers, byte[][]::new),
        Columns.ints(rows, row -> row.job().priority()),
        Columns.sparse(rows, JobRow::delay, Long[]::new),
        Columns.sparse(rows, JobRow::time, Long[]::new),
        Columns.sparse(rows, JobRow::key, String[]::new),
        sender.orElse(-1));
  }

  private static List<Enqueued> answers(List<Long> ids, List<Long> holders) {
    List<Enqueued> answers = new ArrayList<>(ids.size());
    for (int i = 0; i < ids.size(); i++) {
      answers.add(new Enqueued(holders.get(i), !holders.get(i).equals(ids.get(i))));
    }
    return answers;
  }
}
