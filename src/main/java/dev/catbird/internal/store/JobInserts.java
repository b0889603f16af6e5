package dev.catbird.internal.store;

import dev.catbird.job.Signal;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/** Writes new jobs. */
public final class JobInserts {
  // The commonest enqueue, spared the function call and arrays of ADD. It reads nothing, so it
  // needs neither our planner settings nor our isolation level.
  private static final String ADD_PLAIN =
      """
      WITH message AS (
        INSERT INTO cb_messages (id, created_at, payload)
        VALUES (cb_next_id(), cb_now(), convert_from(?, 'UTF8')::json)
        RETURNING id)
      INSERT INTO cb_jobs (id, message_id, due_at, priority, payload_size, queue, type)
      SELECT id, id, cb_now(), ?, ?, ?, ? FROM message
      RETURNING id, due_at""";

  private static final String ADD_PLAIN_AND_WAKE =
      ADD_PLAIN + ", cb_wake(?, queue, priority, due_at)";

  private static final String ADD =
      """
      SELECT ids, holders, cb_now() FROM cb_add_jobs(
          ids => ?::bigint[], queues => ?::text[], types => ?::text[], sizes => ?::int[],
          payloads => ?::bytea[], headers => ?::bytea[], message_ids => ?::bigint[],
          positions => ?::bigint[], priorities => ?::int[], delays => ?::bigint[],
          times => ?::bigint[], deduplication_keys => ?::text[], keys => ?::text[],
          workflow_ids => ?::bigint[], waits => ?::boolean[], dependencies => ?::text[],
          signals => ?::text[], signal_timeouts => ?::bigint[], any_outcomes => ?::boolean[],
          compensations => ?::boolean[], times_to_live => ?::bigint[], retries => ?::text[],
          unique_keys => ?::text[], sender => nullif(?::bigint, -1))""";

  private JobInserts() {}

  /**
   * Adds all of the jobs or none, under the given ids or new ones. {@code sender} is present if
   * other processes are to be woken.
   */
  public static Inserts.Added add(
      Sessions sessions, List<JobRow> rows, List<Long> ids, OptionalLong sender) {
    JobRow first = rows.get(0);
    Body body = first.body();
    if (rows.size() == 1 && body != null && body.headers() == null && first.isPlain()) {
      return sessions.run(session -> addPlain(session.bare(), first, body, sender));
    }
    return Inserts.write(
        sessions,
        "j",
        rows,
        ids,
        (session, chunk, chunkIds) -> addChunk(session, chunk, chunkIds, sender));
  }

  private static Inserts.Added addPlain(
      Session session, JobRow row, Body body, OptionalLong sender) {
    Object[] arguments = {
      body.payload(), row.job().priority(), row.size(), row.queue(), row.scope(), sender.orElse(0)
    };
    return sender.isPresent()
        ? session.one(ADD_PLAIN_AND_WAKE, Inserts.Added::readOne, arguments)
        : session.one(
            ADD_PLAIN, Inserts.Added::readOne, Arrays.copyOf(arguments, arguments.length - 1));
  }

  private static Inserts.Added addChunk(
      Session session, List<JobRow> rows, List<Long> ids, OptionalLong sender) {
    return session.one(
        ADD,
        Inserts.Added::read,
        Columns.longs(ids),
        Columns.texts(rows, JobRow::queue),
        Columns.texts(rows, JobRow::scope),
        Columns.ints(rows, row -> row.shared() == null ? row.size() : row.shared().size()),
        Columns.sparse(
            rows, row -> row.body() == null ? null : row.body().payload(), byte[][]::new),
        Columns.sparse(
            rows, row -> row.body() == null ? null : row.body().headers(), byte[][]::new),
        Columns.sparse(rows, row -> row.shared() == null ? null : row.shared().id(), Long[]::new),
        Columns.sparse(
            rows, row -> row.shared() == null ? null : row.shared().position(), Long[]::new),
        Columns.ints(rows, row -> row.job().priority()),
        Columns.sparse(rows, JobRow::delay, Long[]::new),
        Columns.sparse(rows, JobRow::time, Long[]::new),
        Columns.sparse(rows, JobRow::deduplicationKey, String[]::new),
        Columns.sparse(rows, JobRow::key, String[]::new),
        Columns.sparse(rows, row -> row.link() == null ? null : row.link().workflow(), Long[]::new),
        Columns.flags(rows, JobRow::waits),
        Columns.sparse(rows, JobRow::dependencies, String[]::new),
        Columns.sparse(
            rows, row -> row.job().type().signal().map(Signal::name).orElse(null), String[]::new),
        Columns.sparse(
            rows,
            row -> row.job().type().signalDeadline().map(Micros::of).orElse(null),
            Long[]::new),
        Columns.flags(rows, row -> row.job().acceptsAnyOutcome()),
        Columns.flags(rows, JobRow::isCompensation),
        Columns.sparse(rows, JobRow::timeToLive, Long[]::new),
        Columns.sparse(rows, row -> Retries.of(row.job()).text(), String[]::new),
        Columns.sparse(rows, JobRow::uniqueKey, String[]::new),
        sender.orElse(-1));
  }
}
