package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobStatus;
import dev.catbird.job.RuntimeListener;
import dev.catbird.job.TransactionRunner;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The guarantees hold whatever a framework makes of exceptions, savepoints and retries. */
class TransactionRunnerTest extends FeatureTest {
  private final List<Throwable> errors = new CopyOnWriteArrayList<>();
  private volatile Connection current;
  private String insert;

  @BeforeEach
  void createTable() {
    insert = createNotes();
  }

  @Test
  void aFailureThatTheRunnerSwallowsStillFailsTheAttempt() {
    JobStatus ended =
        run(
            this::swallowing,
            job -> {
              Sql.execute(current, insert, "attempt " + job.attempt());
              if (job.attempt() == 1) {
                throw new IOException();
              }
            });

    assertThat(ended.state()).isEqualTo(COMPLETED);
    assertThat(notes()).containsExactly("attempt 2");
  }

  @Test
  void aFailureThatTheRunnerWrapsKeepsItsMeaning() {
    TransactionRunner wrapping =
        work -> {
          try {
            inTransaction(work);
          } catch (RuntimeException e) {
            throw new ExecutionException(e);
          }
        };

    JobStatus ended =
        run(
            wrapping,
            job -> {
              throw new PermanentFailureException("no");
            });

    assertThat(ended).returns(FAILED, JobStatus::state).returns(1, JobStatus::attempts);
  }

  @Test
  void aRunnerThatRetriesCannotCommitWritesWithoutTheCompletion() {
    AtomicInteger calls = new AtomicInteger();
    TransactionRunner retrying =
        work -> {
          if (calls.incrementAndGet() == 1) {
            swallowing(
                tx -> {
                  work.run(tx);
                  throw new SQLException("could not serialize access", "40001");
                });
          }
          inTransaction(work);
        };

    run(retrying, job -> Sql.execute(current, insert, "attempt " + job.attempt()));

    assertThat(notes()).containsExactly("attempt 2");
  }

  @Test
  void aCompletionThatASavepointUndidIsWrittenAgain() {
    JobStatus ended =
        run(
            this::inTransaction,
            job -> {
              Sql.execute(current, insert, "attempt " + job.attempt());
              Savepoint before = current.setSavepoint();
              catbird().on(current).complete(job);
              current.rollback(before);
            });

    assertThat(ended.state()).isEqualTo(COMPLETED);
    assertThat(notes()).containsExactly("attempt 1");
  }

  @Test
  void aTransactionThatCannotBeginUsesNoAttempt() {
    AtomicInteger calls = new AtomicInteger();
    TransactionRunner exhausted =
        work -> {
          if (calls.incrementAndGet() == 1) {
            throw new SQLException("The pool is exhausted.");
          }
          inTransaction(work);
        };

    assertThat(run(exhausted, job -> {}))
        .returns(COMPLETED, JobStatus::state)
        .returns(1, JobStatus::attempts);
  }

  @Test
  void aConsumersFailureThatTheRunnerSwallowsIsReported() {
    IOException failure = new IOException();
    catbird().publish("news", 1);

    db.start(
        catbird()
            .runtime()
            .withListener(
                new RuntimeListener() {
                  @Override
                  public void onConsumerFailed(Subscription subscription, Throwable error) {
                    errors.add(error);
                  }
                })
            .consumeInTransaction(
                Subscription.fromOldest("reader", "#"),
                this::swallowing,
                messages -> {
                  throw failure;
                }));

    Wait.until(() -> errors.contains(failure));
  }

  private JobStatus run(TransactionRunner runner, JobHandler<String> handler) {
    db.start(catbird().runtime().handleInTransaction(TEXT, runner, handler));
    return awaitEnd(enqueue("x"));
  }

  private void inTransaction(TransactionRunner.Work work) throws Exception {
    try (Connection tx = db.begin()) {
      current = tx;
      work.run(tx);
      tx.commit();
    }
  }

  private void swallowing(TransactionRunner.Work work) {
    try {
      inTransaction(work);
    } catch (Exception e) {
      // As a runner that only logs would.
    }
  }
}
