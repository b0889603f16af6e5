package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.SCHEDULED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.CatbirdException;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StatusTest extends FeatureTest {
  @Test
  void theStatusFollowsAJobThroughItsLife() {
    long id = catbird().enqueue(TEXT.job("x").withDelay(ofHours(1))).id();
    assertStatus(id, SCHEDULED, 0);
    db.advanceClock(ofHours(1));
    assertStatus(id, READY, 0);

    Gate gate = new Gate();
    AtomicReference<Instant> dueAt = new AtomicReference<>();
    start(
        TEXT,
        job -> {
          dueAt.set(job.dueAt());
          gate.pass();
        });
    gate.awaitArrivals(1);
    assertStatus(id, RUNNING, 1);

    gate.open();
    JobStatus ended = awaitEnd(id);
    assertStatus(id, COMPLETED, 1);
    assertThat(ended.dueAt()).isEqualTo(ended.createdAt().plus(ofHours(1))).isEqualTo(dueAt.get());
    assertThat(ended.endedAt().orElseThrow()).isBetween(ended.dueAt(), db.now());
  }

  @Test
  void anUnknownJobHasNoStatus() {
    assertThat(catbird().jobStatus(404)).isEmpty();
  }

  @Test
  void waitersInAnotherProcessHoldNoConnectionAndAllHearOfTheEnd() throws Exception {
    Gate gate = new Gate();
    start(TEXT, job -> gate.pass());
    long id = enqueue("x");
    Catbird onOneConnection = db.newCatbird(db.newPool(config -> config.setMaximumPoolSize(1)));

    List<Future<JobStatus>> waits =
        Stream.generate(() -> beginWaiting(onOneConnection, id)).limit(3).toList();
    assertThat(onOneConnection.jobStatus(id)).isPresent();
    gate.open();
    for (Future<JobStatus> wait : waits) {
      assertThat(wait).succeedsWithin(Wait.LIMIT).returns(COMPLETED, JobStatus::state);
    }
  }

  @Test
  void aJobCanBeAwaitedBeforeItsTransactionCommits() throws SQLException {
    start(TEXT, job -> {});
    Connection tx = db.begin();
    Future<JobStatus> wait = beginWaiting(catbird(), catbird().on(tx).enqueue(TEXT, "x").id());
    tx.commit();
    assertThat(wait).succeedsWithin(Wait.LIMIT).returns(COMPLETED, JobStatus::state);
  }

  @Test
  void aWaitThatRunsOutSaysWhereTheJobStands() {
    long id = enqueue("unhandled");
    assertThatThrownBy(() -> catbird().awaitJob(id, ofMillis(20)))
        .isInstanceOf(AwaitTimeoutException.class)
        .hasMessageContainingAll("Job " + id, "it is READY", "a handler for its type");
    assertThatThrownBy(() -> catbird().awaitJob(404, Duration.ZERO))
        .isInstanceOf(AwaitTimeoutException.class)
        .hasMessageContaining("no such job, or its transaction has not committed");
  }

  @Test
  void anInterruptEndsAWaitAndStaysSet() {
    long id = enqueue("unhandled");
    Thread.currentThread().interrupt();
    Throwable thrown = catchThrowable(() -> awaitEnd(id));
    assertThat(Thread.interrupted()).isTrue();
    assertThat(thrown).isInstanceOf(CatbirdException.class).hasMessageContaining("interrupted");
  }

  @Test
  void closingCatbirdEndsAWait() {
    Future<JobStatus> wait = beginWaiting(catbird(), enqueue("unhandled"));
    catbird().close();
    assertEndedByClose(wait);
  }

  @Test
  void closingCatbirdEndsAWaitThatIsStillReadingTheStatus() throws SQLException {
    long id = enqueue("unhandled");
    HikariDataSource pool = db.newPool(config -> config.setMaximumPoolSize(1));
    Catbird catbird = db.newCatbird(pool);
    Future<JobStatus> wait;
    try (Connection onlyOne = pool.getConnection()) {
      wait = beginWaiting(catbird, id);
      catbird.close();
    }
    assertEndedByClose(wait);
  }

  private static void assertEndedByClose(Future<JobStatus> wait) {
    assertThat(wait)
        .failsWithin(Wait.LIMIT)
        .withThrowableOfType(ExecutionException.class)
        .withCauseInstanceOf(IllegalStateException.class);
  }

  private void assertStatus(long id, JobState state, int attempts) {
    JobStatus status = status(id);
    assertThat(status.state()).isEqualTo(state);
    assertThat(status.attempts()).isEqualTo(attempts);
    assertThat(status.endedAt().isPresent()).isEqualTo(state == COMPLETED);
  }

  /** The wait outlasts the test's own limit, so that only being told can end it in time. */
  private Future<JobStatus> beginWaiting(Catbird catbird, long id) {
    FutureTask<JobStatus> wait = new FutureTask<>(() -> catbird.awaitJob(id, ofHours(1)));
    Thread thread = new Thread(wait);
    thread.start();
    db.closeLater(thread::interrupt);
    Wait.until(() -> thread.getState() == Thread.State.TIMED_WAITING);
    return wait;
  }
}
