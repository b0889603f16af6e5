package dev.catbird.internal.store;

import dev.catbird.job.JobError;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Wait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads where jobs stand. */
public final class JobStatuses {
  // One statement, so one snapshot: a job that moves between the two tables is seen exactly once.
  private static final String READ =
      """
      SELECT j.*, (SELECT created_at FROM cb_messages WHERE id = j.message_id), e.*,
             CASE WHEN j.state = 'WAITING' THEN coalesce(
               (SELECT job_id FROM cb_key_holds WHERE queue = j.queue AND key = j.key),
               (SELECT id FROM cb_jobs WHERE queue = j.queue AND key = j.key
                ORDER BY blocked, id LIMIT 1)) END
      FROM (
        SELECT id, queue, type, priority, due_at, message_id, NULL::timestamptz AS ended_at,
               attempts + (token IS NOT NULL)::int AS attempts,
               CASE WHEN token IS NOT NULL THEN 'RUNNING' WHEN blocked THEN 'WAITING'
                    WHEN due_at > cb_now() THEN 'SCHEDULED' ELSE 'READY' END AS state, key, position
        FROM cb_jobs WHERE id = ?
        UNION ALL
        SELECT id, queue, type, priority, due_at, message_id, ended_at, attempts, state::text,
               key, position
        FROM cb_job_results WHERE id = ?) j,
      LATERAL (
        SELECT array_agg(attempt ORDER BY id), array_agg(cb_micros(failed_at) ORDER BY id),
               array_agg(error ORDER BY id)
        FROM (SELECT * FROM cb_job_errors WHERE job_id = j.id ORDER BY id DESC LIMIT 100) last) e""";

  private static final String ENDED = "SELECT id FROM cb_job_results WHERE id = ANY (?::bigint[])";

  private record Status(
      long id,
      String queue,
      String type,
      JobState state,
      int priority,
      int attempts,
      Instant createdAt,
      Instant dueAt,
      Optional<Instant> endedAt,
      List<JobError> errors,
      List<Wait> waitsFor,
      Optional<String> orderingKey,
      OptionalLong position)
      implements JobStatus {
    @Override
    public String toString() {
      return "Job %d of type \"%s\": %s, attempts: %d".formatted(id, type, state, attempts);
    }
  }

  private JobStatuses() {}

  public static Optional<JobStatus> read(Session session, long id) {
    return session.first(READ, JobStatuses::status, id, id);
  }

  /** Those of the jobs that have ended. */
  public static List<Long> ended(Session session, Collection<Long> ids) {
    return session.longs(ENDED, Columns.longs(ids));
  }

  private static JobStatus status(ResultSet row) throws SQLException {
    return new Status(
        row.getLong(1),
        row.getString(2),
        row.getString(3),
        JobState.valueOf(row.getString(9)),
        row.getInt(4),
        row.getInt(8),
        Columns.readTime(row, 12),
        Columns.readTime(row, 5),
        Optional.ofNullable(Columns.readTimeOrNull(row, 7)),
        errors(row, 13),
        row.getLong(16) == 0
            ? List.of()
            : List.of(new Wait.ForKey(row.getString(10), row.getLong(16))),
        Optional.ofNullable(row.getString(10)),
        row.getLong(11) == 0 ? OptionalLong.empty() : OptionalLong.of(row.getLong(11)));
  }

  private static List<JobError> errors(ResultSet row, int column) throws SQLException {
    if (row.getArray(column) == null) {
      return List.of();
    }
    Integer[] attempts = (Integer[]) row.getArray(column).getArray();
    List<Long> times = Columns.readLongs(row, column + 1);
    String[] texts = (String[]) row.getArray(column + 2).getArray();
    List<JobError> errors = new ArrayList<>();
    for (int i = 0; i < attempts.length; i++) {
      errors.add(new JobError(attempts[i], Micros.toInstant(times.get(i)), texts[i]));
    }
    return List.copyOf(errors);
  }
}
