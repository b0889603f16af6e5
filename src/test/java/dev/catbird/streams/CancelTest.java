package dev.catbird.streams;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.SCHEDULED;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.RuntimeListener;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CancelTest extends StreamFixture {
  private final CountDownLatch entered = new CountDownLatch(1);
  private final Semaphore mayReturn = new Semaphore(0);

  @Test
  void aJobThatHasNotStartedEndsAtOnceAndCanBeRetried() {
    List<Enqueued> jobs =
        catbird()
            .enqueueAll(
                List.of(
                    NUMBER.job(1),
                    NUMBER.job(2).withDelay(ofHours(1)),
                    NUMBER.job(3).withOrderingKey("k")));
    assertThat(jobs)
        .extracting(job -> status(job.id()).state())
        .containsExactly(READY, SCHEDULED, WAITING);

    for (Enqueued job : jobs) {
      assertThat(catbird().cancelJob(job.id())).isTrue();
      assertThat(status(job.id()).state()).isEqualTo(CANCELLED);
      assertThat(catbird().cancelJob(job.id())).isFalse();
      assertThat(catbird().retryJob(job.id())).isTrue();
    }
    db.start(catbird().runtime().handle(NUMBER, job -> {}));
    assertThat(jobs).extracting(job -> awaitEnd(job.id())).containsOnly(COMPLETED);
  }

  @Test
  void aCompletedJobIsLeftAloneAndAnUnknownOneIsNamed() {
    db.start(catbird().runtime().handle(NUMBER, job -> {}));
    long id = catbird().enqueue(NUMBER, 1).id();
    awaitEnd(id);

    assertThat(catbird().cancelJob(id)).isFalse();
    assertThat(status(id).state()).isEqualTo(COMPLETED);
    assertThatExceptionOfType(NotFoundException.class)
        .isThrownBy(() -> catbird().cancelJob(404))
        .withMessageContaining("404");
  }

  @Test
  void aFailedJobBecomesCancelledAndKeepsItsErrors() {
    long id = startJobThat(CancelTest::failForGood);
    mayReturn.release();
    assertThat(awaitEnd(id)).isEqualTo(FAILED);

    assertThat(catbird().cancelJob(id)).isTrue();
    assertThat(status(id).state()).isEqualTo(CANCELLED);
    assertThat(status(id).errors()).hasSize(1);
  }

  @Test
  void aJobRunningInAnotherProcessIsInterruptedAndItsWritesAreUndone() throws Exception {
    CompletableFuture<Long> heard = new CompletableFuture<>();
    db.start(
        otherProcess()
            .runtime()
            .handleInTransaction(
                NUMBER,
                (job, tx) -> {
                  job.publish("with.completion", 1);
                  catbird().on(tx).publish("in.transaction", 2);
                  entered.countDown();
                  blockUntilInterrupted();
                })
            .withListener(
                new RuntimeListener() {
                  @Override
                  public void onCancelled(Job<?> job) {
                    heard.complete(job.id());
                  }
                }));
    long id = catbird().enqueue(NUMBER, 1).id();
    awaitOpen(entered);

    assertThat(catbird().cancelJob(id)).isTrue();
    assertThat(awaitEnd(id)).isEqualTo(CANCELLED);
    assertThat(resultOf(heard)).isEqualTo(id);
    assertThat(status(id).errors()).isEmpty();
    assertThat(readAll()).isEmpty();
    Wait.until(() -> rows("cb_cancel_requests") == 0);
  }

  @Test
  void aCancelledJobHoldsItsKeyUntilItsHandlerReturns() {
    CountDownLatch interrupted = new CountDownLatch(1);
    db.start(
        otherProcess()
            .runtime()
            .handle(
                NUMBER,
                job -> {
                  if (job.payload() == 1) {
                    entered.countDown();
                    assertThatThrownBy(StreamFixture::blockUntilInterrupted);
                    interrupted.countDown();
                    mayReturn.acquire();
                  }
                }));
    long first = catbird().enqueue(NUMBER.job(1).withOrderingKey("k")).id();
    long second = catbird().enqueue(NUMBER.job(2).withOrderingKey("k")).id();
    awaitOpen(entered);
    catbird().cancelJob(first);
    awaitOpen(interrupted);
    awaitEnd(catbird().enqueue(NUMBER.job(3).withOrderingKey("another")).id());
    assertThat(status(first).state()).isEqualTo(RUNNING);
    assertThat(status(second).state()).isEqualTo(WAITING);

    mayReturn.release();
    assertThat(awaitEnd(first)).isEqualTo(CANCELLED);
    assertThat(awaitEnd(second)).isEqualTo(COMPLETED);
  }

  @Test
  void aJobThatCompletesBeforeTheRequestArrivesStaysCompleted() throws SQLException {
    long id = startJobThat(job -> {});
    cancelWhileItEnds(id);
    assertThat(status(id).state()).isEqualTo(COMPLETED);
  }

  @Test
  void aJobThatBacksOffBeforeTheRequestArrivesIsCancelled() throws SQLException {
    long id =
        startJobThat(
            job -> {
              throw new IOException("broke");
            });
    cancelWhileItEnds(id);
    assertThat(status(id).state()).isEqualTo(CANCELLED);
  }

  @Test
  void aJobThatFailsBeforeTheRequestArrivesIsCancelled() throws SQLException {
    long id = startJobThat(CancelTest::failForGood);
    cancelWhileItEnds(id);
    assertThat(status(id).state()).isEqualTo(CANCELLED);
  }

  @Test
  void aJobWhoseClaimLapsesIsCancelledAndNotRunAgain() {
    HikariDataSource pool = db.newPool(config -> {});
    catbird();
    db.start(
        db.newCatbird(pool)
            .runtime()
            .queue(QUEUE.withClaimDuration(ofSeconds(1)))
            .handle(NUMBER, job -> enterAndWait()));
    long id = catbird().enqueue(NUMBER, 1).id();
    awaitOpen(entered);
    pool.close();
    catbird().cancelJob(id);

    AtomicBoolean ranAgain = new AtomicBoolean();
    db.start(catbird().runtime().handle(NUMBER, job -> ranAgain.set(true)));
    assertThat(awaitEnd(id)).isEqualTo(CANCELLED);
    assertThat(ranAgain).isFalse();
  }

  /** The request commits only once the attempt has ended, and is then seen to. */
  private void cancelWhileItEnds(long id) throws SQLException {
    Connection tx = db.begin();
    assertThat(catbird().on(tx).cancelJob(id)).isTrue();
    mayReturn.release();
    Wait.until(() -> status(id).state() != RUNNING);
    tx.commit();
    Wait.until(() -> rows("cb_cancel_requests") == 0);
  }

  private long startJobThat(JobHandler<Integer> ending) {
    db.start(
        catbird()
            .runtime()
            .handle(
                NUMBER.withBackoff(Backoff.fixed(ofHours(1))),
                job -> {
                  enterAndWait();
                  ending.handle(job);
                }));
    long id = catbird().enqueue(NUMBER, 1).id();
    awaitOpen(entered);
    return id;
  }

  private void enterAndWait() throws InterruptedException {
    entered.countDown();
    mayReturn.acquire();
  }

  private static void failForGood(Job<?> job) {
    throw new PermanentFailureException(job + " broke");
  }
}
