package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.READY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.Migration;
import dev.catbird.error.SchemaException;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class MigrationTest extends FeatureTest {
  @Test
  void migratingAgainKeepsStoredJobs() {
    long id = enqueue("kept");
    catbird().migrate();
    assertThat(status(id).state()).isEqualTo(READY);
  }

  @Test
  void goingDownLeavesNothingAndCanBeUndone() {
    catbird().migrateDownTo(0);
    assertThat(objectsInSchema()).isEmpty();
    assertThatThrownBy(() -> enqueue("early")).isInstanceOf(SchemaException.class);

    catbird().migrate();
    assertThat(status(enqueue("again")).state()).isEqualTo(READY);
  }

  @Test
  void goingDownRefusesToDropAJobUnlessForced() {
    long id = enqueue("precious");
    assertThatThrownBy(() -> catbird().migrateDownTo(0))
        .isInstanceOf(SchemaException.class)
        .hasMessageContaining("forceMigrateDownTo");
    assertThat(status(id).state()).isEqualTo(READY);

    catbird().forceMigrateDownTo(0);
    assertThat(objectsInSchema()).isEmpty();
  }

  @Test
  void goingDownRefusesToDropAnEndedJob() {
    CatbirdRuntime runtime = start(TEXT, job -> {});
    awaitEnd(enqueue("done"));
    runtime.close();
    assertThatThrownBy(() -> catbird().migrateDownTo(0)).isInstanceOf(SchemaException.class);
  }

  @Test
  void goingDownToTheCurrentVersionChangesNothing() {
    long id = enqueue("kept");
    catbird().forceMigrateDownTo(catbird().migrations().size());
    assertThat(status(id).state()).isEqualTo(READY);
  }

  @Test
  void anUnknownVersionIsRefused() {
    Catbird catbird = db.newCatbird(db.pool());
    for (int version : new int[] {-1, catbird.migrations().size() + 1}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> catbird.migrateDownTo(version))
          .withMessageContaining("no version " + version);
    }
  }

  @Test
  void plainSqlInstallsASchemaThatMigrateAccepts() throws SQLException {
    Catbird catbird = db.newCatbird(db.pool());
    runUpScripts(catbird);
    long id = catbird.enqueue(TEXT, "by hand").id();

    catbird.migrate();
    db.start(catbird.runtime().handle(TEXT, job -> {}));
    assertThat(catbird.awaitJob(id, Wait.LIMIT).state()).isEqualTo(COMPLETED);
  }

  @Test
  void plainDownSqlRemovesWhatPlainUpSqlMade() throws SQLException {
    Catbird catbird = db.newCatbird(db.pool());
    runUpScripts(catbird);
    assertThat(objectsInSchema()).contains("cb_jobs");
    runDownScripts(catbird);
    assertThat(objectsInSchema()).isEmpty();
  }

  @Test
  void migrateReinstallsAfterPlainDownSql() throws SQLException {
    runDownScripts(catbird());
    catbird().migrate();
    assertThat(status(enqueue("again")).state()).isEqualTo(READY);
  }

  @Test
  void plainSqlNeedsNoConnectionAndNamesTheDefaultSchema() {
    db.pool().close();
    try (Catbird catbird = Catbird.create(db.pool())) {
      Migration first = catbird.migrations().get(0);
      assertThat(first.version()).isEqualTo(1);
      assertThat(first.up()).contains("CREATE TABLE \"catbird\".cb_jobs");
    }
  }

  @Test
  void anApplicationsTablesInTheSameSchemaAreLeftAlone() {
    db.execute("CREATE SCHEMA " + db.schema());
    db.execute("CREATE TABLE notes AS SELECT 'mine' AS note");

    assertThat(status(enqueue("beside it")).state()).isEqualTo(READY);
    catbird().forceMigrateDownTo(0);

    assertThat(notes()).containsExactly("mine");
    assertThat(objectsInSchema()).containsExactlyInAnyOrder("notes");
  }

  @Test
  void aMigrationThatFailsHalfwayLeavesNothing() {
    db.execute("CREATE SCHEMA " + db.schema());
    db.execute("CREATE TABLE cb_workers ()");

    assertThatThrownBy(db.newCatbird(db.pool())::migrate)
        .isInstanceOf(SchemaException.class)
        .hasMessageContaining("cb_workers");
    assertThat(objectsInSchema()).containsExactly("cb_workers");
  }

  @Test
  void everyOperationNamesAMissingSchema() throws SQLException {
    Catbird catbird = db.newCatbird(db.pool());
    Connection tx = db.begin();
    List<ThrowingCallable> operations =
        List.of(
            () -> catbird.enqueue(TEXT, "x"),
            () -> catbird.on(tx).enqueueAll(numberedJobs(2)),
            () -> catbird.jobStatus(1),
            () -> catbird.awaitJob(1, Wait.LIMIT),
            () -> catbird.retryJob(1),
            () -> catbird.jobType("text"),
            () -> catbird.prune(QUEUE));
    for (ThrowingCallable operation : operations) {
      assertThatThrownBy(operation)
          .isInstanceOf(SchemaException.class)
          .hasMessageContainingAll(db.schema(), "migrate()");
    }
    assertThat(Sql.query(tx, Integer.class, "SELECT 1")).as("the transaction lives").hasSize(1);
  }

  private void runUpScripts(Catbird catbird) throws SQLException {
    for (Migration migration : catbird.migrations()) {
      run(migration.up());
    }
  }

  private void runDownScripts(Catbird catbird) throws SQLException {
    List<Migration> migrations = catbird.migrations();
    for (int i = migrations.size() - 1; i >= 0; i--) {
      run(migrations.get(i).down());
    }
  }

  private void run(String script) throws SQLException {
    try (Connection tx = db.begin();
        Statement statement = tx.createStatement()) {
      statement.execute(script);
      tx.commit();
    }
  }

  private List<String> objectsInSchema() {
    return db.query(
        String.class,
        """
        SELECT name::text FROM (
          SELECT relname, relnamespace FROM pg_class
          UNION ALL SELECT proname, pronamespace FROM pg_proc
          UNION ALL SELECT typname, typnamespace FROM pg_type WHERE typtype = 'e') o (name, schema)
        WHERE schema = to_regnamespace(?)""",
        db.schema());
  }
}
