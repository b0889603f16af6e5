package dev.catbird.kit;

import static dev.catbird.kit.KitFixture.TASK;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.Catbird;
import dev.catbird.stream.Message;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Sql;
import dev.catbird.testing.CatbirdExtension;
import dev.catbird.testing.JobResult;
import dev.catbird.testing.TestJob;
import dev.catbird.testing.TestKit;
import dev.catbird.testing.TestSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TestSchemaTest extends DatabaseFixture {
  @Test
  void aKitLeavesAnyOtherSchemaAndItsClockAlone() {
    Catbird real = catbird();
    TestKit kit = TestKit.create(db.pool(), builder -> builder.withSchema(db.schema()));
    try (kit) {
      kit.clock().skip(ofDays(30));
      kit.catbird().enqueue(TASK, "x");

      assertThatIllegalArgumentException()
          .isThrownBy(() -> TestKit.on(kit.schema(), real))
          .withMessageContainingAll(db.schema(), "did not create", kit.schema().name());
      assertThatIllegalArgumentException().isThrownBy(() -> kit.start(real.runtime()));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> CatbirdExtension.sharing(kit.schema(), real, real::runtime));
      assertThat(schemasNamed(kit.schema().name())).isOne();
    }

    assertThat(schemasNamed(kit.schema().name())).isZero();
    assertThat(rows("cb_jobs")).isZero();
    assertThat(db.now()).isBefore(Instant.now().plus(ofDays(1)));
    assertThatIllegalStateException().isThrownBy(kit::runDue).withMessageContaining("closed");
  }

  @Test
  void aClearedSchemaIsAsNewForTheSameCatbird() {
    TestSchema schema = db.closeLater(TestSchema.create(db.newPool(c -> c.setAutoCommit(false))));
    Catbird catbird = db.closeLater(Catbird.builder(db.pool()).withSchema(schema.name()).build());
    catbird.migrate();

    for (int round = 0; round < 2; round++) {
      try (TestKit kit = TestKit.on(schema, catbird)) {
        assertThat(kit.clock().instant()).isBefore(Instant.now().plus(ofDays(1)));
        kit.start(catbird.runtime().handle(TASK, job -> job.publish("done", "x")));
        catbird.enqueue(TASK.job("x").withDeduplicationKey("once"));

        assertThat(kit.advance(ofDays(30)).attempts()).hasSize(1);
        assertThat(kit.messages("#")).map(Message::position).containsExactly(1L);
      }
      schema.clear();
    }
  }

  @Test
  void insideATransactionAssertionsSeeItAndRunningIsRefused() throws SQLException {
    TestSchema schema = db.closeLater(TestSchema.create(db.pool()));
    Connection tx = db.begin();
    Catbird catbird =
        Catbird.builder(db.pool())
            .withSchema(schema.name())
            .withCurrentTransaction(() -> Optional.of(tx))
            .build();
    TestKit kit = TestKit.on(schema, db.closeLater(catbird)).start(catbird.runtime());
    catbird.enqueue(TASK, "x");
    catbird.publish("a", "x");

    kit.assertEnqueued(TASK, "x");
    kit.assertPublished("a", "x");
    assertThatIllegalStateException().isThrownBy(kit::runDue).withMessageContaining("Commit first");

    tx.rollback();
    kit.assertNotEnqueued(TASK);
    kit.assertNotPublished("#");
  }

  @Test
  void aMadeUpJobTakesAConnectionAndCanCompleteItself() throws SQLException {
    Catbird catbird = catbird();
    Connection tx = db.begin();
    TestJob<String> made = TestJob.of(TASK, "x");

    made.run(job -> catbird.on(tx).complete(job)).assertCompleted();
    made.runInTransaction(tx, (job, given) -> catbird.on(given).complete(job)).assertCompleted();
    JobResult stepped = made.runInTransaction(tx, (job, given) -> job.step("step", () -> {}));

    assertThat(stepped.error().orElseThrow()).hasMessageContaining("transactional handler");
  }

  @Test
  void aMadeUpJobsHandlerCannotEndTheTransaction() throws SQLException {
    Connection tx = db.begin();
    TestJob<String> made = TestJob.of(TASK, "x");

    JobResult committed =
        made.runInTransaction(
            tx,
            (job, given) -> {
              assertThatIllegalStateException().isThrownBy(given::rollback);
              assertThatIllegalStateException().isThrownBy(() -> given.setAutoCommit(true));
              given.commit();
            });
    made.runInTransaction(tx, (job, given) -> given.close()).assertCompleted();

    assertThat(committed.error().orElseThrow()).hasMessageContaining("commit() is not allowed");
    assertThat(tx.isClosed()).isFalse();
  }

  @Test
  void aSwallowedSqlErrorFailsAMadeUpJob() throws SQLException {
    JobResult result =
        TestJob.of(TASK, "x")
            .runInTransaction(
                db.begin(), (job, tx) -> catchThrowable(() -> Sql.execute(tx, "SELECT 1 / 0")));

    assertThat(result.error().orElseThrow()).hasMessageContaining("transaction is aborted");
  }

  @Test
  void aBadUrlIsRefusedWithoutBeingQuoted() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CatbirdExtension.on("user:secret"))
        .withMessageContaining("jdbc:postgresql://")
        .withMessageNotContaining("secret");
  }

  private long schemasNamed(String name) {
    return db.queryLong("SELECT count(*) FROM pg_namespace WHERE nspname = ?", name);
  }
}
