package dev.catbird.streams;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.SCHEDULED;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Backoff;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Wait.ForKey;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderingKeyTest extends StreamFixture {
  /** The payload of a job that fails the first time that it runs. */
  private static final int FAILS = -1;

  private final List<Integer> completed = new CopyOnWriteArrayList<>();

  @Test
  void aKeysJobsRunInOrderWhateverTheirPriorityOrType() {
    JobType<Integer> other = QUEUE.jobType("other", Integer.class);
    List<Enqueued> jobs =
        catbird()
            .enqueueAll(
                range(1, 10).stream()
                    .map(
                        n ->
                            (n % 2 == 0 ? NUMBER : other)
                                .job(n)
                                .withOrderingKey("k")
                                .withPriority(n))
                    .toList());
    db.start(catbird().runtime().handle(NUMBER, this::handle).handle(other, this::handle));

    awaitEnd(jobs.get(9).id());
    assertThat(completed).isEqualTo(range(1, 10));
  }

  @Test
  void aRunningJobHoldsItsKeyInItsOwnQueueOnly() {
    JobType<Void> blocks = QUEUE.jobType("blocks");
    JobType<Void> elsewhere = Queue.named("elsewhere").jobType("elsewhere");
    db.start(
        catbird()
            .runtime()
            .handle(blocks, job -> blockUntilInterrupted())
            .handle(elsewhere, job -> {})
            .handle(NUMBER, this::handle));
    long first = catbird().enqueue(blocks.job().withOrderingKey("k")).id();
    long second = enqueue(2);

    assertHeldBy(first, second);
    assertThat(awaitEnd(catbird().enqueue(elsewhere.job().withOrderingKey("k")).id()))
        .isEqualTo(COMPLETED);
  }

  @Test
  void aJobInBackoffHoldsItsKey() {
    long first = enqueue(FAILS);
    long second = enqueue(2);
    start(NUMBER.withBackoff(Backoff.fixed(ofSeconds(20))));
    Wait.until(() -> status(first).state() == SCHEDULED);
    assertHeldBy(first, second);

    db.advanceClock(ofSeconds(20));
    awaitEnd(second);
    assertThat(completed).endsWith(FAILS, 2);
  }

  @Test
  void aDelayedJobHoldsItsKey() {
    long first = catbird().enqueue(NUMBER.job(1).withOrderingKey("k").withDelay(ofHours(1))).id();
    long second = enqueue(2);
    start(NUMBER);

    assertHeldBy(first, second);
    assertThat(status(first).state()).isEqualTo(SCHEDULED);
  }

  @Test
  void aFailedJobHoldsItsKeyUntilItIsRetriedAndThenGoesFirst() {
    long failed = failOne(NUMBER);
    long second = enqueue(2);
    assertHeldBy(failed, second);

    catbird().retryJob(failed);
    awaitEnd(second);
    assertThat(completed).endsWith(FAILS, 2);
  }

  @Test
  void cancellingAFailedJobFreesItsKey() {
    long failed = failOne(NUMBER);
    long second = enqueue(2);

    assertThat(otherProcess().cancelJob(failed)).isTrue();
    assertThat(awaitEnd(second)).isEqualTo(COMPLETED);
    assertThat(status(failed).state()).isEqualTo(CANCELLED);
  }

  @Test
  void removingAFailedJobFreesItsKey() {
    failOne(NUMBER);
    long second = enqueue(2);

    assertThat(catbird().prune(QUEUE.withFailedRetention(Duration.ZERO))).isEqualTo(1);
    assertThat(awaitEnd(second)).isEqualTo(COMPLETED);
  }

  @Test
  void aTypeCanLetItsKeyGoOnPastAFailure() {
    failOne(NUMBER.withKeyFreedOnFailure());
    assertThat(awaitEnd(enqueue(2))).isEqualTo(COMPLETED);
  }

  @Test
  void anOpenTransactionHoldsUpNeitherTheKeyNorOtherEnqueues() throws SQLException {
    start(NUMBER);
    Connection tx = db.begin();
    long late = catbird().on(tx).enqueue(NUMBER.job(1).withOrderingKey("k")).id();
    awaitEnd(enqueue(2));

    tx.commit();
    awaitEnd(late);
    assertThat(completed).containsExactly(2, 1);
  }

  @ParameterizedTest(name = "it commits: {0}")
  @ValueSource(booleans = {true, false})
  void aKeyGoesOnAfterATransactionThatCancelsItsFirstJob(boolean commits) throws SQLException {
    long first = enqueue(1);
    long second = enqueue(2);
    Connection tx = db.begin();
    catbird().on(tx).cancelJob(first);
    start(NUMBER);
    assertHeldBy(first, second);

    if (commits) {
      tx.commit();
    } else {
      tx.rollback();
    }
    awaitEnd(second);
    assertThat(completed).isEqualTo(commits ? List.of(0, 2) : List.of(0, 1, 2));
  }

  /** A later job of another key runs first, to show that the runtime has passed this one over. */
  private void assertHeldBy(long holder, long waiting) {
    awaitEnd(catbird().enqueue(NUMBER.job(0).withOrderingKey("another")).id());
    assertThat(status(waiting).state()).isEqualTo(WAITING);
    assertThat(status(waiting).waitsFor()).containsExactly(new ForKey("k", holder));
  }

  private long failOne(JobType<Integer> type) {
    start(type.withMaxAttempts(1));
    long id = enqueue(FAILS);
    assertThat(awaitEnd(id)).isEqualTo(FAILED);
    return id;
  }

  private long enqueue(int number) {
    return catbird().enqueue(NUMBER.job(number).withOrderingKey("k")).id();
  }

  private void start(JobType<Integer> type) {
    db.start(catbird().runtime().handle(type, this::handle));
  }

  private void handle(Job<Integer> job) throws IOException {
    if (job.payload() == FAILS && !job.mayHaveRunBefore()) {
      throw new IOException("broke");
    }
    completed.add(job.payload());
  }
}
