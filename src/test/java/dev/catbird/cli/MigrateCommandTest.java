package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.JobState;
import org.junit.jupiter.api.Test;

class MigrateCommandTest extends OperatorFixture {
  @Test
  void missingSchemaNamesTheCommandThatCreatesIt() {
    assertThat(run("queues").failed(Exit.SCHEMA)).contains("\"catbird migrate\"", "--schema");

    assertThat(run("migrate").ok()).contains(db.schema(), "is at version");

    assertThat(run("queues").ok()).contains("No queues.");
  }

  @Test
  void downNeedsConfirmationAndForceToDropJobs() {
    long id = enqueue();

    assertThat(run("migrate", "down", "--to", "0", "--force").failed(Exit.REFUSED))
        .contains("--yes");
    assertThat(run("migrate", "down", "--to", "0", "--yes").failed(Exit.REFUSED))
        .contains("--force");
    run("migrate", "down", "--to", "99", "--yes").failed(Exit.USAGE);
    assertThat(status(id).state()).isEqualTo(JobState.READY);

    run("migrate", "down", "--to", "0", "--force", "--yes").ok();
    run("queues").failed(Exit.SCHEMA);
  }

  @Test
  void storageModeIsChosenOnceAndThenNeedNotBeNamed() {
    db.execute(new Shell().run(onSchema("migrate", "sql", "--storage", "unlogged")).ok());

    run("migrate").ok();
    run("migrate", "--storage", "unlogged").ok();
    assertThat(run("migrate", "--storage", "logged").failed(Exit.SCHEMA)).contains("has UNLOGGED");
  }

  @Test
  void printedSqlBuildsAndRemovesTheSchemaWithoutADatabaseUrl() {
    Shell offline = new Shell();

    db.execute(offline.run(onSchema("migrate", "sql")).ok());
    run("publish", "a.b").ok();

    db.execute(offline.run(onSchema("migrate", "sql", "--down")).ok());
    run("queues").failed(Exit.SCHEMA);
  }
}
