package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.RuntimeBuilder;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** The wait for a handler's transaction is not the handler's time. */
class ConnectionWaitTest extends FeatureTest {
  private static final Duration TIMEOUT = ofMillis(500);
  private static final JobType<String> HASTY = TEXT.withMaxAttempts(1).withTimeout(TIMEOUT);

  @Test
  void aSlowPoolUsesNoneOfAJobsTimeout() {
    run(slowOnce(TIMEOUT.multipliedBy(2)).handleInTransaction(HASTY, (job, tx) -> {}));
  }

  @Test
  void aSlowPoolUsesNoneOfABatchsTimeout() {
    run(slowOnce(TIMEOUT.multipliedBy(2)).handleBatchInTransaction(HASTY, 10, (jobs, tx) -> {}));
  }

  @Test
  void aJobGoesBackFromAPoolThatNeverAnswers() {
    run(
        slowOnce(Wait.LIMIT.multipliedBy(2))
            .queue(HASTY.queue().withClaimDuration(ofSeconds(1)))
            .handleInTransaction(HASTY, (job, tx) -> {}));
  }

  private void run(RuntimeBuilder runtime) {
    db.start(runtime);
    JobStatus ended = awaitEnd(enqueue("x"));
    assertThat(ended.errors()).isEmpty();
    assertThat(ended).returns(COMPLETED, JobStatus::state).returns(1, JobStatus::attempts);
  }

  /** A runtime whose pool keeps the first handler waiting. */
  private RuntimeBuilder slowOnce(Duration delay) {
    catbird();
    AtomicBoolean first = new AtomicBoolean(true);
    ThreadLocal<Boolean> inHandler = ThreadLocal.withInitial(() -> false);
    DelegatingDataSource slow =
        new DelegatingDataSource(db.pool()) {
          @Override
          public Connection getConnection() throws SQLException {
            try {
              Thread.sleep(inHandler.get() && first.getAndSet(false) ? delay.toMillis() : 0);
            } catch (InterruptedException e) {
              throw new SQLException("Interrupted while waiting for a connection.", e);
            }
            return super.getConnection();
          }
        };
    JobInterceptor marking =
        (job, chain) -> {
          inHandler.set(true);
          chain.proceed();
        };
    return db.newCatbird(slow).runtime().withInterceptor(marking);
  }
}
