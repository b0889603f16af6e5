package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.Catbird;
import dev.catbird.error.SchemaException;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.TestServer;
import dev.catbird.support.Wait;
import dev.catbird.testing.TestSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings of the database and of the driver that were chosen for the application's sake. */
class HostSettingsTest extends DatabaseFixture {
  private static final JobType<Void> JOB = Queue.named("work").jobType("job");

  private static final String SHORT_TIMEOUTS =
      "SET statement_timeout = '1s'; SET lock_timeout = '1s'";

  private static final String SLOW_CLAIMS =
      """
      CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql
      AS $$ BEGIN PERFORM pg_sleep(1.1); RETURN NEW; END $$;
      CREATE TRIGGER dawdle BEFORE UPDATE ON cb_jobs FOR EACH ROW EXECUTE FUNCTION dawdle()""";

  private static final String HAS_OUTWAITED_TIMEOUTS =
      """
      SELECT count(*) FROM pg_stat_activity WHERE application_name = ? AND wait_event_type = 'Lock'
        AND query_start < clock_timestamp() - interval '1.1s'""";

  private static final String WITHOUT_IDENTITY =
      """
      SELECT relname::text FROM pg_class c
      WHERE relnamespace = ?::regnamespace AND relkind = 'r' AND relpersistence = 'p'
        AND relreplident <> 'f' AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)""";

  private static final String UNUSUAL_SESSION =
      """
      SET TimeZone = 'Pacific/Chatham'; SET IntervalStyle = iso_8601; SET bytea_output = escape;
      SET search_path = ''""";

  @Test
  void publicationOfAllTablesStopsNothing() throws SQLException {
    TestDatabase own = database("ENCODING 'UTF8'");
    own.execute("CREATE PUBLICATION everything FOR ALL TABLES");

    Tour.take(own, own.pool());

    assertThat(own.query(String.class, WITHOUT_IDENTITY, own.schema())).isEmpty();
  }

  @Test
  void kitsClockMovesUnderAPublicationOfAllTables() {
    TestDatabase own = database("ENCODING 'UTF8'");
    own.execute("CREATE PUBLICATION everything FOR ALL TABLES");

    try (TestSchema schema = TestSchema.create(own.pool())) {
      schema.clock().set(Instant.EPOCH);
      assertThat(schema.clock().instant()).isEqualTo(Instant.EPOCH);
      schema.clock().letRun();
      schema.clear();
      assertThat(own.query(String.class, WITHOUT_IDENTITY, schema.name())).isEmpty();
    }
  }

  @Test
  void encodingThatCannotHoldEveryTextIsRefused() {
    TestDatabase own = database("ENCODING 'LATIN1'");

    assertThatThrownBy(own::catbird)
        .isInstanceOf(SchemaException.class)
        .hasMessageContainingAll("LATIN1", "UTF8");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "preferQueryMode=simple",
        "autosave=always&defaultRowFetchSize=1&stringtype=unspecified&prepareThreshold=1"
      })
  void driverOptionsAndSessionDefaultsChangeNothing(String options) throws SQLException {
    DataSource pool =
        db.newPool(
            config -> {
              for (String option : options.split("&")) {
                config.addDataSourceProperty(option.split("=")[0], option.split("=")[1]);
              }
              config.setConnectionInitSql(UNUSUAL_SESSION);
              config.setIsolateInternalQueries(true);
              config.setAutoCommit(false);
            });

    Tour.take(db, pool);
  }

  @Test
  void migrationWaitsForAnotherPastTheApplicationsTimeouts() throws Exception {
    Connection obstacle = db.begin();
    Sql.execute(obstacle, "CREATE SCHEMA " + db.schema());
    Future<?> migration = Background.call(Executors.callable(hurried()::migrate));

    Wait.until(() -> migration.isDone() || db.queryLong(HAS_OUTWAITED_TIMEOUTS, db.schema()) > 0);
    obstacle.rollback();

    assertThat(migration).succeedsWithin(Wait.LIMIT);
  }

  @Test
  void backgroundWorkOutlastsTheApplicationsStatementTimeout() {
    long id = catbird().enqueue(JOB.job()).id();
    db.execute(SLOW_CLAIMS);

    db.start(hurried().runtime().handle(JOB, job -> {}));

    Jobs.awaitUntroubled(catbird(), List.of(id));
  }

  private Catbird hurried() {
    return db.newCatbird(db.newPool(config -> config.setConnectionInitSql(SHORT_TIMEOUTS)));
  }

  private TestDatabase database(String options) {
    String name = db.schema();
    db.execute("CREATE DATABASE " + name + " TEMPLATE template0 LOCALE 'C' " + options);
    db.closeLater(() -> db.execute("DROP DATABASE " + name + " WITH (FORCE)"));
    return db.closeLater(
        new TestDatabase(TestServer.jdbcUrl().replaceFirst("(//[^/]*/)[^?]*", "$1" + name)));
  }
}
