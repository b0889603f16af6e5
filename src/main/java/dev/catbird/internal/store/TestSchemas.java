package dev.catbird.internal.store;

import dev.catbird.job.Storage;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Schemas for users' tests. Their clock is a row in a table that only {@link #create} makes, so no
 * statement here can move the clock of any other schema.
 */
public final class TestSchemas {
  // A schema that is thrown away need not wait for the disk. The limit is for a test that has left
  // a transaction open, which would otherwise hang the build.
  private static final String SETTINGS =
      "SET LOCAL synchronous_commit = off; SET LOCAL lock_timeout = '5s';\n";

  // A row, because replacing cb_now at each move would have every statement planned again.
  // cb_test_rows keeps what the migrations put in the tables, for emptying them.
  // Under a publication of all tables, one without a replica identity cannot be updated.
  private static final String ADD_CLOCK =
      """
      CREATE TABLE cb_test_clock (moment timestamptz NOT NULL, running_since timestamptz);
      ALTER TABLE cb_test_clock REPLICA IDENTITY FULL;
      INSERT INTO cb_test_clock VALUES (date_trunc('second', statement_timestamp()));
      CREATE OR REPLACE FUNCTION cb_now() RETURNS timestamptz LANGUAGE plpgsql STABLE
      SET enable_seqscan = on AS $fn$ BEGIN
        RETURN (SELECT moment + coalesce(statement_timestamp() - running_since, '0') FROM cb_test_clock);
      END $fn$;

      CREATE TABLE cb_test_rows (source regclass NOT NULL, content json);
      ALTER TABLE cb_test_rows REPLICA IDENTITY FULL;
      DO $fn$ DECLARE source regclass; BEGIN
        FOR source IN SELECT oid FROM pg_class WHERE relkind = 'r'
            AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = $$cb_version$$::regclass)
            AND oid NOT IN ($$cb_test_rows$$::regclass, $$cb_test_clock$$::regclass) LOOP
          EXECUTE format('INSERT INTO %s SELECT $1, json_agg(t) FROM %s t',
                         $$cb_test_rows$$::regclass, source) USING source;
        END LOOP;
      END $fn$;
      """;

  // Not by dropping: statements that a pool's connections have prepared would name a lost type.
  private static final String CLEAR =
      """
      UPDATE cb_test_clock SET moment = date_trunc('second', statement_timestamp()), running_since = NULL;
      DO $fn$ DECLARE kept record; BEGIN
        FOR kept IN SELECT * FROM cb_test_rows LOOP
          EXECUTE format('DELETE FROM %s', kept.source);
          CONTINUE WHEN kept.content IS NULL;
          EXECUTE format('INSERT INTO %1$s SELECT * FROM json_populate_recordset(NULL::%1$s, $1)',
                         kept.source) USING kept.content;
        END LOOP;
      END $fn$;
      """;

  private static final String SET_CLOCK =
      """
      UPDATE cb_test_clock SET moment = cb_time(?),
        running_since = CASE WHEN running_since IS NOT NULL THEN statement_timestamp() END""";
  private static final String RUN_CLOCK =
      "UPDATE cb_test_clock SET running_since = coalesce(running_since, statement_timestamp())";

  private static final String UNTIL_DEADLINE =
      """
      SELECT cb_micros(moment) - cb_micros(cb_now()) FROM (
        SELECT due_at FROM cb_timers
        UNION ALL SELECT expires_at FROM cb_pulls
        UNION ALL SELECT deadline FROM cb_waits) deadlines (moment)
      WHERE moment > cb_now() ORDER BY moment LIMIT 1""";

  private TestSchemas() {}

  /**
   * Fails if the schema exists. The scripts are run without Flyway, which takes longer than they.
   */
  public static void create(Database database) {
    Schema schema = database.schema();
    run(
        database,
        "CREATE SCHEMA "
            + schema.quoted()
            + ";\n"
            + MigrationScript.ALL.stream()
                .map(script -> script.up(schema, Storage.LOGGED))
                .collect(Collectors.joining("\n"))
            + schema.qualify(ADD_CLOCK));
  }

  /** Makes the tables and the clock as they were when the schema was new. */
  public static void clear(Database database) {
    run(database, database.schema().qualify(CLEAR));
  }

  public static void drop(Database database) {
    run(database, "DROP SCHEMA IF EXISTS " + database.schema().quoted() + " CASCADE");
  }

  public static void setClock(Session session, Instant time) {
    session.execute(SET_CLOCK, Micros.of(time));
  }

  public static void runClock(Session session) {
    session.execute(RUN_CLOCK);
  }

  /** How long until the next timer, lapse of a pull or signal deadline. */
  public static Optional<Duration> untilDeadline(Session session) {
    return session.first(UNTIL_DEADLINE, row -> Micros.toDuration(row.getLong(1)));
  }

  private static void run(Database database, String script) {
    try (Loan loan = database.borrow(false)) {
      loan.use(
          connection -> {
            try {
              Migrator.execute(connection, SETTINGS + script + ";\nCOMMIT");
              return true;
            } catch (SQLException e) {
              throw SqlErrors.translate(e, database.schema());
            }
          });
    }
  }
}
