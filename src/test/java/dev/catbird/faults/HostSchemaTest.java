package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.Catbird;
import dev.catbird.error.SchemaException;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** Catbird's schema among the application's, and in the wrong state. */
class HostSchemaTest {
  private static final JobType<Void> JOB = Queue.named("work").jobType("job");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void tenProcessesMigrateAtOnceAndOneDoesIt() throws Exception {
    int processes = 10;
    DataSource pool = db.newPool(config -> config.setMaximumPoolSize(processes));
    // Whoever gets to create the schema waits for this, so that all ten are under way together.
    Connection obstacle = db.begin();
    Sql.execute(obstacle, "CREATE SCHEMA " + db.schema());
    List<Future<Enqueued>> results = new ArrayList<>();
    for (int i = 0; i < processes; i++) {
      Catbird catbird = db.newCatbird(pool);
      results.add(
          Background.call(
              () -> {
                catbird.migrate();
                return catbird.enqueue(JOB.job());
              }));
    }
    Sessions.awaitBlocked(db, processes);

    obstacle.rollback();

    assertThat(results).allSatisfy(result -> assertThat(result).succeedsWithin(Wait.LIMIT));
    assertThat(db.query(String.class, "SELECT version FROM cb_migration_history"))
        .containsOnlyOnce("1");
    assertThat(db.queryLong("SELECT count(*) FROM cb_jobs")).isEqualTo(processes);
  }

  @ParameterizedTest
  @ValueSource(strings = {" Mixed Case.é", "\"; it's \\ ? cb_jobs --"})
  void schemaWithAQuotedNameWorks(String suffix) {
    Catbird catbird = in(db.newSchema(suffix), db.pool());

    Workout.run(catbird, catbird);
  }

  @Test
  void emptySearchPathWorks() {
    DataSource pool = db.newPool(config -> config.setConnectionInitSql("SET search_path = ''"));

    Workout.run(db.newCatbird(pool), db.newCatbird(db.pool()));
  }

  @Test
  void anotherInstallationOnTheSearchPathIsLeftAlone() {
    db.catbird();
    DataSource pool = db.newPool(config -> config.setSchema(db.schema()));
    String other = db.newSchema("");

    Workout.run(in(other, pool), in(other, db.pool()));

    assertThat(db.queryLong("SELECT nextval('cb_ids')")).isOne();
    assertThat(db.queryLong("SELECT count(*) FROM cb_job_types")).isZero();
  }

  @Test
  void installationDoesNotWakeAnother() throws SQLException {
    Catbird own = db.catbird();
    Catbird other = in(db.newSchema(""), db.pool());
    other.migrate();
    Connection listener = db.begin();
    Sql.execute(listener, "LISTEN " + db.query(String.class, "SELECT cb_channel()").get(0));
    listener.commit();

    other.enqueue(JOB.job());
    own.enqueue(Queue.named("own").jobType("own").job());

    // Notifications arrive in the order of their commits, so the other's would be first.
    assertThat(listener.unwrap(PGConnection.class).getNotifications((int) Wait.LIMIT.toMillis()))
        .extracting(PGNotification::getParameter)
        .singleElement(InstanceOfAssertFactories.STRING)
        .endsWith("own");
  }

  @Test
  void installationIsNotLockedByAnothersMigrationOrKeys() throws Exception {
    Catbird locked = db.catbird();
    NewJob<Void> keyed = JOB.job().withDeduplicationKey("key");
    Connection tx = db.begin();
    locked.on(tx).enqueue(keyed);
    Sql.execute(tx, "LOCK TABLE " + db.schema() + ".cb_version");
    Future<?> migration = Background.call(Executors.callable(locked::migrate));
    Sessions.awaitBlocked(db, 1);
    Catbird other = in(db.newSchema(""), db.pool());

    Future<Enqueued> unhindered =
        Background.call(
            () -> {
              other.migrate();
              return other.enqueue(keyed);
            });

    assertThat(unhindered).succeedsWithin(Wait.LIMIT).matches(answer -> !answer.duplicate());
    tx.rollback();
    migration.get();
  }

  @Test
  void missingSchemaIsNamedAtStart() {
    assertStartIsRefused("missing", "catbird.migrate()");
  }

  @Test
  void olderSchemaIsNamedAtStart() {
    Catbird catbird = db.catbird();
    catbird.migrateDownTo(catbird.migrations().size() - 1);

    assertStartIsRefused("catbird.migrate()");
  }

  @Test
  void newerSchemaIsNamedAtStart() {
    int known = db.catbird().migrations().size();
    db.execute("UPDATE cb_version SET version = version + 1");

    assertStartIsRefused("newer", "migrateDownTo(" + known + ")");
  }

  private void assertStartIsRefused(String... words) {
    assertThatThrownBy(db.newCatbird(db.pool()).runtime().handle(JOB, job -> {})::start)
        .isInstanceOf(SchemaException.class)
        .hasMessageContaining(db.schema())
        .hasMessageContainingAll(words);
    assertThat(db.logs().warnings()).isEmpty();
    assertThat(db.pool().getHikariPoolMXBean().getActiveConnections()).isZero();
  }

  private Catbird in(String schema, DataSource pool) {
    return db.closeLater(Catbird.builder(pool).withSchema(schema).build());
  }
}
