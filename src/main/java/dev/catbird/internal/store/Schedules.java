package dev.catbird.internal.store;

import dev.catbird.error.NotFoundException;
import dev.catbird.job.Schedule;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stored schedules. */
public final class Schedules {
  private static final String NOW = "SELECT cb_now()";

  // A tick that is pending survives a restart, but not a change of the timing. Sorted, so that two
  // runtimes which start together cannot deadlock.
  private static final String SAVE =
      """
      INSERT INTO cb_schedules AS s (
          declared, name, next_at, cron, zone, every, missed, overlap, job, headers, payload)
      SELECT ?, name, cb_time(next_at), cron, zone, every, missed, overlap,
             convert_from(job, 'UTF8')::json, convert_from(headers, 'UTF8')::json,
             convert_from(payload, 'UTF8')::json
      FROM unnest(?::text[], ?::bigint[], ?::text[], ?::text[], ?::bigint[], ?::text[], ?::text[],
                  ?::bytea[], ?::bytea[], ?::bytea[])
          AS a (name, next_at, cron, zone, every, missed, overlap, job, headers, payload)
      ORDER BY name COLLATE "C"
      ON CONFLICT (name) DO UPDATE
      SET next_at = CASE
            WHEN (s.cron, s.zone, s.every) IS DISTINCT FROM (excluded.cron, excluded.zone, excluded.every)
            THEN excluded.next_at ELSE s.next_at END,
          declared = excluded.declared, cron = excluded.cron, zone = excluded.zone,
          every = excluded.every, missed = excluded.missed, overlap = excluded.overlap,
          job = excluded.job, headers = excluded.headers, payload = excluded.payload
      RETURNING cb_notify(0, 'schedules')""";

  private static final String SELECT =
      """
      SELECT name, next_at, paused, declared, last_job, cron, zone, every, missed, overlap, job,
             headers, payload, CASE WHEN overlap = 'SKIP' THEN cb_workflow_state(last_job) = 'RUNNING' END
      FROM cb_schedules
      """;

  private static final String TICKED_HERE =
      "NOT paused AND (NOT declared OR (name = ANY (?::text[])) IS TRUE) AND name <> ALL (?::text[])";

  private static final String ALL = SELECT + "ORDER BY name";
  private static final String ONE = SELECT + "WHERE name = ? FOR UPDATE";
  private static final String DUE =
      SELECT
          + "WHERE "
          + TICKED_HERE
          + " AND next_at <= cb_time(?) ORDER BY next_at LIMIT ? FOR UPDATE SKIP LOCKED";

  private static final String NEXT =
      "SELECT cb_now(), (SELECT next_at FROM cb_schedules WHERE "
          + TICKED_HERE
          + " ORDER BY next_at LIMIT 1)";

  private static final String ADVANCE =
      """
      UPDATE cb_schedules s
      SET (next_at, last_job) = (
        SELECT cb_time((?::bigint[])[i]), coalesce(nullif((?::bigint[])[i], 0), s.last_job)
        FROM array_position(?::text[], s.name COLLATE "default") AS i)
      WHERE name = ANY (?::text[])""";

  private static final String PAUSE =
      "UPDATE cb_schedules SET paused = ? WHERE name = ? RETURNING cb_notify(0, 'schedules')";

  private static final String DELETE = "DELETE FROM cb_schedules WHERE name = ? RETURNING name";

  /** A schedule with its job encoded. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Encoded(Schedule schedule, byte[] job, Body body) {}

  /**
   * A row as it is stored, which takes parsing to be of use.
   *
   * @param busy whether ticks are to be skipped because the last one's workflow is running
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Row(
      String name,
      Instant nextAt,
      boolean paused,
      boolean declared,
      long lastJob,
      @Nullable String cron,
      @Nullable String zone,
      long every,
      Schedule.Missed missed,
      Schedule.Overlap overlap,
      byte[] job,
      Body body,
      boolean busy) {}

  /** Where a schedule goes on, and its newest job or 0. */
  public record Advance(String name, Instant nextAt, long lastJob) {}

  /** The database's time, and the first tick to come. */
  public record Clock(Instant now, @Nullable Instant next) {}

  /** What one runtime ticks: the undeclared schedules and those that it declares, except some. */
  public record Scope(List<String> declared, List<String> except) {}

  private Schedules() {}

  public static Instant now(Session session) {
    return session.one(NOW, row -> Columns.readTime(row, 1));
  }

  public static void save(Session session, List<Encoded> encoded, boolean declared) {
    Instant now = now(session);
    List<Schedule> all = encoded.stream().map(Encoded::schedule).toList();

    session.execute(
        SAVE,
        declared,
        Columns.texts(all, Schedule::name),
        Columns.longs(all, s -> Micros.of(s.nextAfter(now))),
        Columns.texts(all, s -> s.cron().orElse(null)),
        Columns.texts(all, s -> s.zone().map(ZoneId::getId).orElse(null)),
        Columns.sparse(all, s -> s.interval().map(Micros::of).orElse(null), Long[]::new),
        Columns.texts(all, s -> s.missed().name()),
        Columns.texts(all, s -> s.overlap().name()),
        Columns.sparse(encoded, Encoded::job, byte[][]::new),
        Columns.sparse(encoded, e -> e.body().headers(), byte[][]::new),
        Columns.sparse(encoded, e -> e.body().payload(), byte[][]::new));
  }

  public static List<Row> all(Session session) {
    return session.list(ALL, Schedules::read);
  }

  public static Row lock(Session session, String name) {
    return session
        .first(ONE, Schedules::read, name)
        .orElseThrow(() -> new NotFoundException("There is no schedule \"" + name + "\"."));
  }

  /** Locks the schedules that are due. */
  public static List<Row> lockDue(Session session, Scope scope, Instant now, int limit) {
    return session.list(
        DUE,
        Schedules::read,
        scope.declared().toArray(String[]::new),
        scope.except().toArray(String[]::new),
        Micros.of(now),
        limit);
  }

  public static Clock clock(Session session, Scope scope) {

    return session.one(
        NEXT,
        row -> new Clock(Columns.readTime(row, 1), Columns.readTimeOrNull(row, 2)),
        scope.declared().toArray(String[]::new),
        scope.except().toArray(String[]::new));
  }

  public static void advance(Session session, List<Advance> advances) {
    String[] names = Columns.texts(advances, Advance::name);
    session.execute(
        ADVANCE,
        Columns.longs(advances, a -> Micros.of(a.nextAt())),
        Columns.longs(advances, Advance::lastJob),
        names,
        names);
  }

  public static void setPaused(Session session, String name, boolean paused) {
    session.execute(PAUSE, paused, name);
  }

  public static boolean delete(Session session, String name) {
    return session.first(DELETE, row -> true, name).isPresent();
  }

  private static Row read(ResultSet row) throws SQLException {
    return new Row(
        row.getString(1),
        Columns.readTime(row, 2),
        row.getBoolean(3),
        row.getBoolean(4),
        row.getLong(5),
        row.getString(6),
        row.getString(7),
        row.getLong(8),
        Schedule.Missed.valueOf(row.getString(9)),
        Schedule.Overlap.valueOf(row.getString(10)),
        row.getBytes(11),
        new Body(row.getBytes(13), row.getBytes(12)),
        row.getBoolean(14));
  }
}
