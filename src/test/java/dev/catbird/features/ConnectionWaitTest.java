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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** The wait for a handler's transaction is not the handler's time. */
class ConnectionWaitTest extends FeatureTest {
  private static final Duration TIMEOUT = ofMillis(500);
  private static final JobType<String> HASTY = TEXT.withMaxAttempts(1).withTimeout(TIMEOUT);

  private final CompletableFuture<Void> asked = new CompletableFuture<>();
  private final CompletableFuture<Void> answer = new CompletableFuture<>();
  private final AtomicInteger callsEnded = new AtomicInteger();
  private final AtomicInteger handled = new AtomicInteger();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSlowPoolUsesNoneOfTheTimeout(boolean batch) {
    asked.thenRun(
        () -> answer.completeOnTimeout(null, 2 * TIMEOUT.toMillis(), TimeUnit.MILLISECONDS));

    runAJob(runtime(batch));

    Wait.until(() -> callsEnded.get() == 1);
    assertThat(handled).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJobGoesBackFromAPoolThatHangsAndALateConnectionDoesNotRunItAgain(boolean batch) {
    runAJob(runtime(batch).queue(QUEUE.withClaimDuration(ofSeconds(1))));

    answer.complete(null);

    Wait.until(() -> callsEnded.get() == 2);
    assertThat(handled).hasValue(1);
  }

  private void runAJob(RuntimeBuilder runtime) {
    db.start(runtime);
    JobStatus ended = awaitEnd(enqueue("x"));
    assertThat(ended.errors()).isEmpty();
    assertThat(ended).returns(COMPLETED, JobStatus::state).returns(1, JobStatus::attempts);
  }

  /** On a pool that keeps the first handler waiting for the answer, and heeds no interrupt. */
  private RuntimeBuilder runtime(boolean batch) {
    catbird();
    AtomicBoolean first = new AtomicBoolean(true);
    ThreadLocal<Boolean> inHandler = ThreadLocal.withInitial(() -> false);
    DelegatingDataSource slow =
        new DelegatingDataSource(db.pool()) {
          @Override
          public Connection getConnection() throws SQLException {
            if (inHandler.get() && first.getAndSet(false)) {
              asked.complete(null);
              answer.join();
              Thread.interrupted();
            }
            return super.getConnection();
          }
        };
    JobInterceptor watching =
        (job, chain) -> {
          inHandler.set(true);
          try {
            chain.proceed();
          } finally {
            callsEnded.incrementAndGet();
          }
        };
    RuntimeBuilder runtime = db.newCatbird(slow).runtime().withInterceptor(watching);
    return batch
        ? runtime.handleBatchInTransaction(HASTY, 10, (jobs, tx) -> handled.incrementAndGet())
        : runtime.handleInTransaction(HASTY, (job, tx) -> handled.incrementAndGet());
  }
}
