package dev.catbird.flow;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However soon an interrupted batch handler gives up, none of its jobs passes for handled. */
class StoppedBatchTest extends FlowFixture {
  private static final int SIZE = 300;
  private static final JobType<String> ONCE = TEXT.withMaxAttempts(1);

  @Test
  void aTimeoutFailsEveryJob() {
    List<Long> ids = enqueue(SIZE, i -> TEXT.job("x"));
    db.start(process().handleBatch(ONCE.withTimeout(ofMillis(100)), SIZE, givingUp(false)));

    for (long id : ids) {
      assertThat(awaitEnd(id, FAILED).errors()).singleElement().asString().contains("timeout");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aShutdownGivesEveryJobBack(boolean throwing) {
    List<Long> ids = enqueue(SIZE, i -> TEXT.job("x"));
    CatbirdRuntime runtime =
        db.start(
            process().withShutdownGrace(Duration.ZERO).handleBatch(ONCE, SIZE, givingUp(throwing)));
    Wait.until(() -> !ran.isEmpty());

    runtime.close();

    assertThat(ids).map(id -> status(id).state()).containsOnly(READY);
  }

  @Test
  void cancellingEveryJobCompletesNone() throws SQLException {
    List<Long> ids = enqueue(SIZE, i -> TEXT.job("x"));
    db.start(process().handleBatch(ONCE, SIZE, givingUp(false)));
    Wait.until(() -> !ran.isEmpty());

    try (Connection tx = db.begin()) {
      ids.forEach(catbird().on(tx)::cancelJob);
      tx.commit();
    }

    ids.forEach(id -> awaitEnd(id, CANCELLED));
  }

  @Test
  void aLapseInterruptsAHandlerThatHasCompletedOneOfItsJobs() {
    JobType<String> brief = text(QUEUE.withClaimDuration(ofSeconds(1)));
    List<Long> ids = enqueue(2, i -> brief.job("job " + i));
    db.start(
        process()
            .handleBatch(
                brief,
                jobs -> {
                  if (jobs.size() == 2) {
                    try (Connection tx = db.begin()) {
                      catbird().on(tx).complete(jobs.get(0));
                      tx.commit();
                    }
                    turnstile.hold(jobs.get(1));
                  }
                }));
    turnstile.awaitInside(1);

    db.execute("UPDATE cb_workers SET lapsed = true");

    Wait.until(turnstile::isEmpty);
    awaitCompleted(ids);
  }

  private BatchHandler<String> givingUp(boolean throwing) {
    return jobs -> {
      jobs.stream().map(Job::payload).forEach(ran::add);
      try {
        Thread.sleep(Wait.LIMIT.toMillis());
      } catch (InterruptedException e) {
        if (throwing) {
          throw e;
        }
      }
    };
  }
}
