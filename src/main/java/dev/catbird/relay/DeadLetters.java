package dev.catbird.relay;

import dev.catbird.Catbird;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.SchemaException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Database;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.QueueStatus;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;

/** The events of one source that publishers have given up on. They are its failed jobs. */
public final class DeadLetters {
  // ended_at keeps the query off the live jobs, and the range of names on an index.
  private static final String ROWS =
      """
      SELECT j.id, substring(j.queue FROM '^relay:(.*):') AS source,
             substring(j.queue FROM '[^:]*$') AS publisher, (e ->> 0)::uuid AS event_id,
             e ->> 1 AS aggregate_type, e ->> 2 AS aggregate_id, e ->> 3 AS event_type,
             nullif(e ->> 6, '')::json AS payload, nullif(e ->> 5, '')::json AS headers,
             timestamptz 'epoch' + (e ->> 4)::bigint * interval '1 microsecond' AS created_at,
             j.attempts, j.last_error AS error, j.ended_at AS failed_at
      FROM cb_job_overview j, json_array_elements(j.payload) AS e
      WHERE j.queue > 'relay:' AND j.queue < 'relay;' AND j.state = 'FAILED' AND j.ended_at IS NOT NULL""";

  private static final String LIST =
      """
      SELECT id, publisher, event_id, aggregate_type, aggregate_id, event_type, attempts, error, failed_at
      FROM (%s) d WHERE source = ? AND id > ? ORDER BY id FETCH FIRST (?::int) ROWS WITH TIES"""
          .formatted(ROWS);

  // Through a function, so that the view does not tie Catbird's schema down in a migration.
  private static final String FUNCTION =
      """
      CREATE OR REPLACE FUNCTION %s() RETURNS TABLE (
          id bigint, source text, publisher text, event_id uuid, aggregate_type text,
          aggregate_id text, event_type text, payload json, headers json, created_at timestamptz,
          attempts int, error text, failed_at timestamptz)
      LANGUAGE sql STABLE AS $fn$ %s $fn$""";

  private static final String VIEW = "CREATE OR REPLACE VIEW %s AS SELECT * FROM %s()";

  private static final String IS_TAKEN =
      "SELECT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass(?) AND relkind <> 'v')";

  private final Catbird catbird;
  private final Database database;
  private final QueueNames names;

  DeadLetters(Catbird catbird, Database database, QueueNames names) {
    this.catbird = catbird;
    this.database = database;
    this.names = names;
  }

  static void createView(Database database, String written) {
    SetupLock.holding(
        database,
        session -> {
          TableName view = TableName.resolve(session, written);
          if (session.test(IS_TAKEN, view.sql())) {
            throw new SchemaException(
                "%s exists and is not a view. Rename it, or choose another name for the dead letters."
                    .formatted(view));
          }
          String function = view.sibling("rows").sql();
          session.execute(FUNCTION.formatted(function, ROWS));
          session.execute(VIEW.formatted(view.sql(), function));
        });
  }

  /** Up to {@code limit}, 1 to 1,000, in order of id. Start after 0, and go on after the last. */
  public List<DeadLetter> list(long afterId, int limit) {
    Require.between("The limit", limit, 1, 1000);
    return database.run(
        session ->
            session.list(
                LIST,
                row ->
                    new DeadLetter(
                        row.getLong(1),
                        row.getString(2),
                        row.getObject(3, UUID.class),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getInt(7),
                        row.getString(8),
                        row.getObject(9, OffsetDateTime.class).toInstant()),
                names.source(),
                afterId,
                limit));
  }

  /**
   * Sends one again, with a full set of attempts, before its aggregate's waiting events.
   *
   * @throws NotFoundException if this source has no such dead letter
   */
  public void resend(long id) {
    catbird.retryJob(existing(id));
  }

  /** Sends all of one publisher's again, and says how many. */
  public long resendAll(String publisher) {
    String queue = names.of(Route.checked(publisher));
    return catbird.jobs(JobFilter.all().withQueue(queue).withState(JobState.FAILED)).retry();
  }

  /** Sends all again, and says how many. */
  public long resendAll() {
    return catbird.queues().stream()
        .map(QueueStatus::name)
        .filter(names::includes)
        .mapToLong(queue -> resendAll(QueueNames.publisherOf(queue)))
        .sum();
  }

  /**
   * Gives one up for good, which lets an aggregate that it holds go on.
   *
   * @throws NotFoundException if this source has no such dead letter
   */
  public void discard(long id) {
    catbird.cancelJob(existing(id));
  }

  private long existing(long id) {
    return catbird
        .jobStatus(id)
        .filter(job -> job.state() == JobState.FAILED && names.includes(job.queue()))
        .orElseThrow(
            () -> new NotFoundException(names.source() + " has no dead letter " + id + "."))
        .id();
  }
}
