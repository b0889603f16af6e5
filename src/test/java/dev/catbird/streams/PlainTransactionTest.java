package dev.catbird.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.TransactionalBatchHandler;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches and keyed messages in a transaction of Catbird's own. */
class PlainTransactionTest extends StreamFixture {
  private final AtomicBoolean first = new AtomicBoolean(true);

  @Test
  void aBatchWritesOnceThoughACallFailsAndOneJobIsDiscarded() {
    List<JobState> states =
        run(
            NUMBER,
            (jobs, tx) -> {
              for (Job<Integer> job : jobs) {
                if (job.payload() == 2) {
                  job.endWith(job.discard());
                } else {
                  write(tx, job.payload());
                }
              }
              failOnce();
            });

    assertThat(states).containsExactly(JobState.COMPLETED, JobState.CANCELLED, JobState.COMPLETED);
    assertThat(written()).containsExactlyInAnyOrder(1, 3);
  }

  @Test
  void cancellingOneJobOfABatchCostsTheOthersNoAttempt() {
    List<JobState> states =
        run(
            NUMBER.withMaxAttempts(1),
            (jobs, tx) -> {
              for (Job<Integer> job : jobs) {
                write(tx, job.payload());
                if (job.payload() == 2) {
                  catbird().cancelJob(job.id());
                  Wait.until(job::isCancelled);
                }
              }
            });

    assertThat(states).containsExactly(JobState.COMPLETED, JobState.CANCELLED, JobState.COMPLETED);
    assertThat(written()).containsExactlyInAnyOrder(1, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void losingOneJobOfABatchCostsTheOthersNoAttempt(boolean completesByItself) {
    List<JobState> states =
        run(
            NUMBER.withMaxAttempts(1),
            (jobs, tx) -> {
              jobs.forEach(job -> write(tx, job.payload()));
              if (first.getAndSet(false)) {
                // As a takeover would, which passes over the rows that completions have locked.
                db.execute(
                    "UPDATE cb_jobs SET owner = NULL, token = NULL WHERE id = ?", jobs.get(2).id());
              }
              if (completesByItself) {
                jobs.forEach(catbird().on(tx)::complete);
              }
            });

    assertThat(states).containsOnly(JobState.COMPLETED);
    assertThat(written()).containsExactlyInAnyOrder(1, 2, 3);
  }

  @Test
  void aBatchCannotCommitByItself() {
    List<JobState> states =
        run(
            NUMBER.withMaxAttempts(1),
            (jobs, tx) -> {
              write(tx, 1);
              tx.commit();
            });

    assertThat(states).containsOnly(JobState.FAILED);
    assertThat(written()).isEmpty();
  }

  @Test
  void aStuckBatchIsRolledBackAndLosesItsConnection() {
    Semaphore gate = new Semaphore(0);
    List<JobState> states =
        run(
            NUMBER.withMaxAttempts(1).withTimeout(Duration.ofMillis(100)),
            (jobs, tx) -> {
              write(tx, 1);
              gate.acquireUninterruptibly();
            });

    assertThat(states).containsOnly(JobState.FAILED);
    Wait.until(() -> db.pool().getHikariPoolMXBean().getActiveConnections() <= 1);
    gate.release(3);
    assertThat(written()).isEmpty();
  }

  @Test
  void keyedMessagesWriteOnceAndInOrderThoughACallFails() {
    catbird()
        .publishAll(range(1, 3).stream().map(n -> NewMessage.of("in", n).withKey("k")).toList());

    db.start(
        catbird()
            .runtime()
            .consumeByKeyInTransaction(
                ALL,
                (message, tx) -> {
                  if (message.topic().equals("in")) {
                    write(tx, message.payload(Integer.class));
                    failOnce();
                  }
                }));

    Wait.untilAsserted(() -> assertThat(written()).containsExactly(1, 2, 3));
  }

  private List<JobState> run(JobType<Integer> type, TransactionalBatchHandler<Integer> handler) {
    List<Enqueued> jobs = catbird().enqueueAll(range(1, 3).stream().map(type::job).toList());
    db.start(catbird().runtime().handleBatchInTransaction(type, 10, handler));
    return jobs.stream().map(job -> awaitEnd(job.id())).toList();
  }

  private void failOnce() throws IOException {
    if (first.getAndSet(false)) {
      throw new IOException("broke");
    }
  }

  private void write(Connection tx, int number) {
    catbird().on(tx).publish("written", number);
  }

  private List<Integer> written() {
    return numbers(readAll("written"));
  }
}
