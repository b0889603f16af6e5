package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.RuntimeBuilder;
import dev.catbird.error.ClaimLostException;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.TransactionalJobHandler;
import dev.catbird.support.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TransactionalHandlerTest extends FeatureTest {
  private static final JobType<String> ONCE = TEXT.withMaxAttempts(1);
  private static final JobType<Void> FOLLOW_UP = QUEUE.jobType("follow-up");

  private final Recorder events = new Recorder();
  private String insert;

  @BeforeEach
  void createTable() {
    insert = createNotes();
  }

  @Test
  void onlyTheAttemptThatCompletesLeavesItsWritesAndJobs() {
    JobStatus ended =
        runInTransaction(
            TEXT,
            (job, tx) -> {
              Sql.execute(tx, insert, "attempt " + job.attempt());
              catbird().on(tx).enqueue(FOLLOW_UP.job());
              if (job.attempt() == 1) {
                alwaysFail(job);
              }
            });

    assertThat(ended.state()).isEqualTo(COMPLETED);
    assertThat(notes()).containsExactly("attempt 2");
    assertThat(db.query(String.class, "SELECT type FROM cb_jobs")).containsExactly("follow-up");
    events.awaitExactly(
        "started 1", "retry 1 in PT0S: attempt 1 broke", "started 2", "completed 2");
  }

  @Test
  void writesAndCompletionAreOneTransaction() {
    runInTransaction(ONCE, (job, tx) -> Sql.execute(tx, insert, "x"));
    assertThat(db.queryLong("SELECT count(*) FROM notes n, cb_job_results r WHERE n.xmin = r.xmin"))
        .isEqualTo(1);
  }

  @Test
  void aRefusedCommitFailsTheAttempt() {
    db.execute(insert, "taken");
    assertFailed(runInTransaction(ONCE, (job, tx) -> Sql.execute(tx, insert, "taken")), "23505");
    assertThat(notes()).containsExactly("taken");
  }

  @Test
  void aSwallowedSqlErrorFailsTheAttempt() {
    JobStatus ended =
        runInTransaction(
            ONCE,
            (job, tx) -> {
              Sql.execute(tx, insert, "lost");
              catchThrowable(() -> Sql.execute(tx, "SELECT 1 / 0"));
            });
    assertFailed(ended, "transaction is aborted");
    assertThat(notes()).isEmpty();
  }

  @Test
  void theHandlerCannotEndTheTransaction() {
    JobStatus ended =
        runInTransaction(
            ONCE,
            (job, tx) -> {
              Sql.execute(tx, insert, "uncommitted");
              assertThatIllegalStateException().isThrownBy(tx::rollback);
              assertThatIllegalStateException().isThrownBy(() -> tx.setAutoCommit(true));
              tx.commit();
            });
    assertFailed(ended, "commit() is not allowed");
    assertThat(notes()).isEmpty();
  }

  @Test
  void theHandlerMayUseSavepointsAndCloseTheConnection() {
    runInTransaction(
        ONCE,
        (job, tx) -> {
          try (tx) {
            Sql.execute(tx, insert, "kept");
            Savepoint savepoint = tx.setSavepoint();
            Sql.execute(tx, insert, "undone");
            tx.rollback(savepoint);
          }
        });
    assertThat(notes()).containsExactly("kept");
  }

  @Test
  void completeInsideAManagedTransactionIsHarmless() {
    runInTransaction(
        ONCE,
        (job, tx) -> {
          catbird().on(tx).complete(job);
          Sql.execute(tx, insert, "after complete");
        });
    assertThat(notes()).containsExactly("after complete");
    events.awaitExactly("started 1", "completed 1");
  }

  @Test
  void managedWritesNeverCommitWithoutTheCompletion() {
    JobStatus ended =
        runInTransaction(
            ONCE,
            (job, tx) -> {
              Sql.execute(tx, insert, "x");
              Savepoint savepoint = tx.setSavepoint();
              catbird().on(tx).complete(job);
              tx.rollback(savepoint);
            });
    assertThat(notes()).hasSize(ended.state() == COMPLETED ? 1 : 0);
  }

  @Test
  void aTimedOutHandlersWritesAreRolledBackEvenIfItReturns() {
    JobStatus ended =
        runInTransaction(
            ONCE.withTimeout(ofMillis(200)),
            (job, tx) -> {
              Sql.execute(tx, insert, "late");
              catchThrowable(new Gate()::pass);
            });
    assertFailed(ended, "HandlerTimeoutException");
    assertThat(notes()).isEmpty();
  }

  @Test
  void completeCommitsWithTheHandlersOwnTransaction() {
    JobStatus ended = run(ONCE, job -> writeAndComplete(job, true));
    assertThat(ended.state()).isEqualTo(COMPLETED);
    assertThat(ended.errors()).isEmpty();
    assertThat(notes()).containsExactly("attempt 1");
    events.awaitExactly("started 1", "completed 1");
  }

  @Test
  void completeThatIsRolledBackFailsTheAttempt() {
    JobStatus ended = run(TEXT, job -> writeAndComplete(job, job.attempt() == 2));
    assertThat(ended.state()).isEqualTo(COMPLETED);
    assertThat(ended.errors())
        .singleElement()
        .satisfies(error -> assertThat(error.summary()).contains("did not commit"));
    assertThat(notes()).containsExactly("attempt 2");
  }

  @Test
  void aCommittedCompletionStandsThoughTheHandlerThenThrows() {
    JobStatus ended =
        run(
            TEXT,
            job -> {
              writeAndComplete(job, true);
              alwaysFail(job);
            });
    events.awaitExactly("started 1", "completed 1");
    assertThat(status(ended.id()).errors()).isEmpty();
  }

  @Test
  void completeRefusesThePoolAndAnAutoCommitConnection() {
    JobStatus ended =
        run(
            ONCE,
            job -> {
              assertThatIllegalStateException().isThrownBy(() -> catbird().complete(job));
              try (Connection connection = db.pool().getConnection()) {
                catbird().on(connection).complete(job);
              }
            });
    assertFailed(ended, "complete needs an open transaction");
  }

  @Test
  void completeAfterTheHandlerReturnedThrowsAndLeavesTheTransactionUsable() throws SQLException {
    AtomicReference<Job<?>> leaked = new AtomicReference<>();
    run(ONCE, leaked::set);

    Connection tx = db.begin();
    assertThatThrownBy(() -> catbird().on(tx).complete(leaked.get()))
        .isInstanceOf(ClaimLostException.class);
    Sql.execute(tx, insert, "still usable");
    tx.commit();
    assertThat(notes()).containsExactly("still usable");
  }

  private void writeAndComplete(Job<?> job, boolean commit) throws SQLException {
    try (Connection tx = db.begin()) {
      tx.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      Sql.execute(tx, insert, "attempt " + job.attempt());
      catbird().on(tx).complete(job);
      if (commit) {
        tx.commit();
      }
    }
  }

  private JobStatus run(JobType<String> type, JobHandler<String> handler) {
    return run(catbird().runtime().handle(type, handler));
  }

  private JobStatus runInTransaction(
      JobType<String> type, TransactionalJobHandler<String> handler) {
    return run(catbird().runtime().handleInTransaction(type, handler));
  }

  private JobStatus run(RuntimeBuilder runtime) {
    db.start(runtime.withListener(events));
    return awaitEnd(enqueue("x"));
  }

  private static void assertFailed(JobStatus status, String reason) {
    assertThat(status.state()).isEqualTo(FAILED);
    assertThat(status.errors().get(0).summary()).contains(reason);
  }
}
