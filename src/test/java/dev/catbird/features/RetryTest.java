package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.SCHEDULED;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.CatbirdRuntime;
import dev.catbird.error.NotFoundException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobError;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.RuntimeListener;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RetryTest extends FeatureTest {
  private final Recorder events = new Recorder();

  @Test
  void aJobIsTriedUntilItSucceedsAndKeepsItsEarlierErrors() {
    List<Boolean> mayHaveRun = new CopyOnWriteArrayList<>();
    start(
        TEXT,
        job -> {
          mayHaveRun.add(job.mayHaveRunBefore());
          if (job.attempt() < 3) {
            alwaysFail(job);
          }
        });

    JobStatus ended = awaitEnd(enqueue("x"));
    assertThat(ended.state()).isEqualTo(COMPLETED);
    assertThat(ended.attempts()).isEqualTo(3);
    assertThat(mayHaveRun).containsExactly(false, true, true);
    assertThat(ended.errors())
        .extracting(JobError::attempt, JobError::summary)
        .containsExactly(
            tuple(1, "java.io.IOException: attempt 1 broke"),
            tuple(2, "java.io.IOException: attempt 2 broke"));
  }

  @Test
  void aJobFailsAfterItsLastAttemptAndShowsItsLastHundredErrors() {
    start(TEXT.withMaxAttempts(102), FeatureTest::alwaysFail);
    JobStatus ended = awaitEnd(enqueue("x"));
    assertThat(ended.state()).isEqualTo(FAILED);
    assertThat(ended.attempts()).isEqualTo(102);
    assertThat(ended.errors())
        .extracting(JobError::attempt)
        .isEqualTo(IntStream.rangeClosed(3, 102).boxed().toList());
  }

  @Test
  void aPermanentFailureEndsTheJobAtOnceWithItsCause() {
    start(
        TEXT,
        job -> {
          throw new PermanentFailureException("no such user", new IOException("404"));
        });
    JobStatus ended = awaitEnd(enqueue("x"));
    assertThat(ended.state()).isEqualTo(FAILED);
    assertThat(ended.attempts()).isEqualTo(1);
    assertThat(ended.errors().get(0).text())
        .contains("no such user", "RetryTest.java", "Caused by: java.io.IOException: 404");
  }

  @Test
  void theBackoffSetsEachAttemptsDueTime() {
    start(TEXT.withBackoff(attempt -> ofHours(attempt)), FeatureTest::alwaysFail);
    long id = enqueue("x");

    assertThat(delayAfter(id, 1)).isCloseTo(ofHours(1), ofSeconds(5));
    db.advanceClock(ofHours(1));
    assertThat(delayAfter(id, 2)).isCloseTo(ofHours(2), ofSeconds(5));
    assertThat(status(id).state()).isEqualTo(SCHEDULED);
  }

  @Test
  void jobsThatFailTogetherEachGetTheirOwnDelayAndError() {
    JobType<String> hourly = TEXT.withBackoff(Backoff.fixed(ofHours(1)));
    JobType<String> daily =
        QUEUE.jobType("daily", String.class).withBackoff(Backoff.fixed(ofDays(1)));
    JobHandler<String> failing =
        job -> {
          throw new IOException("job " + job.id());
        };
    List<Enqueued> jobs =
        catbird()
            .enqueueAll(
                IntStream.range(0, 30)
                    .mapToObj(i -> (i % 2 == 0 ? hourly : daily).job("x"))
                    .toList());
    db.start(catbird().runtime().handle(hourly, failing).handle(daily, failing));

    for (int i = 0; i < jobs.size(); i++) {
      long id = jobs.get(i).id();
      assertThat(delayAfter(id, 1)).isCloseTo(i % 2 == 0 ? ofHours(1) : ofDays(1), ofSeconds(5));
      assertThat(status(id).errors().get(0).summary()).endsWith("job " + id);
    }
  }

  static Stream<Arguments> brokenBackoffs() {
    Backoff throwing =
        attempt -> {
          throw new ArithmeticException("overflow");
        };
    return Stream.of(
        Arguments.of("overflow", throwing),
        Arguments.of("Job type \"text\": the backoff's delay is null.", (Backoff) attempt -> null),
        Arguments.of(
            "Job type \"text\": the backoff's delay is negative: PT-1S.",
            (Backoff) attempt -> ofSeconds(-1)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("brokenBackoffs")
  void aBrokenBackoffIsReportedAndTheStandardOneDecides(String message, Backoff backoff) {
    CompletableFuture<Duration> delay = new CompletableFuture<>();
    RuntimeListener delays =
        new RuntimeListener() {
          @Override
          public void onRetry(Job<?> job, Throwable error, Duration wait) {
            delay.complete(wait);
          }
        };
    db.start(
        catbird()
            .runtime()
            .withListener(events)
            .withListener(delays)
            .handle(TEXT.withBackoff(backoff), FeatureTest::alwaysFail));
    enqueue("x");

    events.awaitEvent("error in backoff: " + message);
    assertThat(delay.join()).isBetween(ofSeconds(1), ofMillis(1250));
  }

  @Test
  void aTimeoutInterruptsTheHandlerAndRecordsWhereItWas() {
    Gate never = new Gate();
    start(TEXT.withTimeout(ofMillis(200)).withMaxAttempts(2), job -> never.pass());
    JobStatus ended = awaitEnd(enqueue("x"));
    assertThat(ended.state()).isEqualTo(FAILED);
    assertThat(ended.errors()).hasSize(2);
    assertThat(ended.errors().get(1).text()).contains("HandlerTimeoutException", "Gate.pass");
  }

  @Test
  void theFailureHookHearsOnceAfterTheJobIsStoredAsFailed() {
    List<String> heard = new CopyOnWriteArrayList<>();
    JobType<String> type = TEXT.withMaxAttempts(3);
    CatbirdRuntime runtime =
        db.start(
            catbird()
                .runtime()
                .handle(type, FeatureTest::alwaysFail)
                .onFailure(
                    type,
                    (job, error) ->
                        heard.add(
                            job.payload()
                                + ", "
                                + error.getMessage()
                                + ", "
                                + status(job.id()).state())));

    awaitEnd(enqueue("x"));
    runtime.close();
    assertThat(heard).containsExactly("x, attempt 3 broke, FAILED");
  }

  @Test
  void aFailureHookThatThrowsOrBlocksStopsNothingElse() {
    Gate slowHook = new Gate();
    JobType<String> type = TEXT.withMaxAttempts(1);
    db.start(
        catbird()
            .runtime()
            .withListener(events)
            .handle(type, FeatureTest::alwaysFail)
            .onFailure(type, (job, error) -> alwaysFail(job))
            .onFailure(type, (job, error) -> slowHook.pass()));

    enqueue("first");
    slowHook.awaitArrivals(1);
    events.awaitEvent("error in failure hook: attempt 1 broke");
    assertThat(awaitEnd(enqueue("second")).state()).isEqualTo(FAILED);
    slowHook.open();
    slowHook.awaitArrivals(2);
  }

  @Test
  void retryJobGivesAFailedJobAFullSetOfAttempts() {
    List<String> runs = new CopyOnWriteArrayList<>();
    start(
        TEXT.withMaxAttempts(2),
        job -> {
          runs.add(job.payload() + job.headers().get("h") + job.attempt() + job.mayHaveRunBefore());
          alwaysFail(job);
        });
    long id = catbird().enqueue(TEXT.job("p").withHeader("h", "v").withPriority(4)).id();
    awaitEnd(id);

    assertThat(otherProcess().retryJob(id)).isTrue();
    JobStatus ended = awaitEnd(id);
    assertThat(runs).containsExactly("pv1false", "pv2true", "pv1true", "pv2true");
    assertThat(ended.priority()).isEqualTo(4);
    assertThat(ended.errors()).extracting(JobError::attempt).containsExactly(1, 2, 1, 2);
  }

  @Test
  void retryJobRollsBackWithTheCallersTransaction() throws SQLException {
    start(TEXT.withMaxAttempts(1), FeatureTest::alwaysFail);
    long id = enqueue("x");
    JobStatus failed = awaitEnd(id);

    Connection tx = db.begin();
    assertThat(catbird().on(tx).retryJob(id)).isTrue();
    assertThat(catbird().on(tx).jobStatus(id).orElseThrow().state()).isEqualTo(READY);
    tx.rollback();
    assertThat(status(id)).isEqualTo(failed);
  }

  @Test
  void retryJobLeavesWaitingAndCompletedJobsAndNamesAnUnknownOne() {
    long id = enqueue("x");
    assertThat(catbird().retryJob(id)).isFalse();
    start(TEXT, job -> {});
    JobStatus completed = awaitEnd(id);
    assertThat(catbird().retryJob(id)).isFalse();
    assertThat(status(id)).isEqualTo(completed);

    assertThatThrownBy(() -> catbird().retryJob(404))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("404");
  }

  private Duration delayAfter(long id, int attempt) {
    Wait.until(() -> status(id).errors().size() == attempt);
    JobStatus status = status(id);
    return Duration.between(status.errors().get(attempt - 1).failedAt(), status.dueAt());
  }
}
