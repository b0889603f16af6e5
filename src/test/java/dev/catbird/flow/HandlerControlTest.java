package dev.catbird.flow;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.JobError;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Progress;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandlerControlTest extends FlowFixture {
  @Test
  void snoozingUsesNoAttemptAndHoldsTheOrderingKey() {
    start(
        TEXT.withMaxAttempts(1),
        job -> {
          ran.add(job.payload() + job.attempt());
          if (ran.size() == 1) {
            throw job.snooze(ofHours(1));
          }
        });
    List<Long> ids = enqueue(2, i -> TEXT.job(i == 0 ? "a" : "b").withOrderingKey("k"));
    JobStatus snoozed = awaitScheduled(ids.get(0));
    assertThat(snoozed.dueAt()).isBetween(db.now().plus(ofMinutes(59)), db.now().plus(ofHours(1)));
    assertThat(snoozed.errors()).isEmpty();
    db.advanceClock(ofHours(1));
    awaitCompleted(ids);
    assertThat(ran).containsExactly("a1", "a1", "b1");
  }

  @Test
  void retryAtFailsTheAttemptAndChoosesWhenTheNextIsDue() {
    Instant time = db.now().plus(ofHours(3)).truncatedTo(ChronoUnit.SECONDS);
    start(
        TEXT.withMaxAttempts(2),
        job -> {
          throw job.retryAt(time, new IOException("429"));
        });
    long id = enqueue(TEXT.job("x"));
    assertThat(awaitScheduled(id).dueAt()).isEqualTo(time);
    db.advanceClock(ofHours(3));
    assertThat(awaitEnd(id, FAILED).errors())
        .extracting(JobError::summary)
        .containsExactly("java.io.IOException: 429", "java.io.IOException: 429");
  }

  @Test
  void discardingCancelsTheJobFreesItsKeyAndKeepsOnlyWhatWasAddedForFailure() {
    start(
        TEXT,
        job -> {
          job.publish("added", "x");
          job.publishOnFailure(NewMessage.of("failed", "x"));
          throw job.discard();
        });
    for (long id : enqueue(2, i -> TEXT.job("x").withOrderingKey("k"))) {
      assertThat(awaitEnd(id, CANCELLED).errors()).isEmpty();
    }
    assertThat(catbird().readAfter(0, 10).messages())
        .extracting(Message::topic)
        .containsExactly("failed", "failed");
  }

  @Test
  void whatIsAddedOnFailureTakesEffectWithEachFailedAttemptOnly() {
    JobType<String> alert = QUEUE.jobType("alert", String.class);
    start(
        TEXT,
        job -> {
          job.enqueueOnFailure(alert.job("alert " + job.attempt()));
          job.publishOnFailure(NewMessage.of("failed." + job.attempt(), "x"));
          job.publish("done." + job.attempt(), "x");
          if (job.attempt() < 3) {
            throw new IOException("not yet");
          }
        });
    awaitEnd(enqueue(TEXT.job("x")), COMPLETED);
    assertThat(catbird().readAfter(0, 10).messages())
        .extracting(Message::topic)
        .containsExactly("failed.1", "failed.2", "done.3");
    start(alert, this::record);
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_jobs") == 0);
    assertThat(ran).containsExactlyInAnyOrder("alert 1", "alert 2");
  }

  @Test
  void theLatestProgressIsVisibleWhileATransactionalHandlerRuns() {
    db.start(
        process()
            .handleInTransaction(
                TEXT,
                (job, tx) -> {
                  for (int i = 0; i <= 500; i++) {
                    job.reportProgress(i / 1000.0, "row " + i);
                  }
                  turnstile.hold(job);
                }));
    long id = enqueue(TEXT.job("x"));
    Wait.untilAsserted(
        () -> assertThat(status(id).progress()).contains(new Progress(0.5, "row 500")));
    turnstile.open();
    assertThat(awaitEnd(id, COMPLETED).attempts()).isEqualTo(1);
  }

  @Test
  void endWithDecidesTheOutcomeOfATransactionalHandlerToo() {
    db.start(
        process()
            .handleInTransaction(
                TEXT,
                (job, tx) -> {
                  catbird().on(tx).publish("written", "x");
                  job.endWith(new PermanentFailureException("refused"));
                }));
    awaitEnd(enqueue(TEXT.job("x")), FAILED);
    assertThat(catbird().readAfter(0, 10).messages()).isEmpty();
  }
}
