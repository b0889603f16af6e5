package dev.catbird.operations;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.error.NotFoundException;
import dev.catbird.job.Job;
import dev.catbird.job.JobFilter;
import dev.catbird.job.Jobs;
import dev.catbird.support.PullFixture;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChangeTest extends PullFixture {
  @Test
  void aRetryGoesToTheBackOrTheFront() {
    long back = failed(TEXT.job("back"));
    long front = failed(TEXT.job("front"));
    enqueue("ready");
    assertThat(only(back).retry()).isOne();
    assertThat(only(front).retryFirst()).isOne();
    assertThat(claim(TEXT, 3))
        .extracting(Job::payload, Job::attempt)
        .containsExactly(tuple("front", 1), tuple("ready", 1), tuple("back", 1));
  }

  @Test
  void aRetryToTheFrontKeepsItsOrderAcrossBatches() {
    enqueueMany(TEXT, 1000);
    all().cancel();
    failed(TEXT.job("in the second batch"));
    enqueue("ready");

    assertThat(all().retryFirst()).isEqualTo(1001);

    assertThat(Stream.concat(claim(TEXT, 1000).stream(), claim(TEXT, 3).stream()).map(Job::id))
        .hasSize(1002)
        .isSorted();
  }

  @Test
  void retryTakesFailedCancelledAndExpiredJobsOnly() {
    long done = completed(TEXT.job("done"));
    failed(TEXT.job("failed"));
    catbird().cancelJob(enqueue("cancelled"));
    enqueue(TEXT.job("expired").withTimeToLive(ofMinutes(1)));
    db.advanceClock(ofMinutes(2));
    running(TEXT.job("running"));

    assertThat(all().retry()).isEqualTo(3);

    assertThat(payloads(claim(TEXT, 10))).containsExactly("failed", "cancelled", "expired");
    assertThat(state(done)).isEqualTo(COMPLETED);
  }

  @Test
  void runNowMovesOnlyWhatIsDueLater() {
    enqueue(TEXT.job("later").withDelay(ofDays(1)));
    enqueue(TEXT.job("ordered").withDelay(ofDays(1)).withOrderingKey("k"));
    enqueue(TEXT.job("tenant").withDelay(ofDays(1)).withConcurrencyKey("k"));
    enqueue("ready");
    assertThat(all().runNow()).isEqualTo(3);
    assertThat(payloads(claim(TEXT, 10)))
        .containsExactlyInAnyOrder("ready", "later", "ordered", "tenant");
  }

  @Test
  void rescheduleLeavesRunningAndEndedJobsAlone() {
    completed(TEXT.job("done"));
    running(TEXT.job("running"));
    long id = enqueue("ready");
    Instant time = db.now().plusSeconds(120);

    assertThat(all().reschedule(time)).isOne();

    assertThat(status(id).dueAt()).isEqualTo(time);
    assertThat(claim(TEXT, 10)).isEmpty();
    db.advanceClock(ofMinutes(3));
    assertThat(payloads(claim(TEXT, 10))).containsExactly("ready");
  }

  @Test
  void cancelEndsIdleJobsAndAsksRunningOnes() {
    long done = completed(TEXT.job("done"));
    long failed = failed(TEXT.job("failed"));
    Job<String> running = running(TEXT.job("running"));
    long ready = enqueue("ready");
    long other = enqueue(OTHER.job("other"));

    assertThat(catbird().jobs(JobFilter.all().withType("text")).cancel()).isEqualTo(3);

    assertThat(Stream.of(done, failed, running.id(), ready, other).map(this::state))
        .containsExactly(COMPLETED, CANCELLED, RUNNING, CANCELLED, READY);
    assertThat(running.isCancelled()).isTrue();
  }

  @Test
  void purgeFreesKeysAndLeavesNoRows() {
    long holder = failed(TEXT.job("holder").withOrderingKey("k").withDeduplicationKey("d"));
    enqueue(TEXT.job("next").withOrderingKey("k"));

    assertThat(only(holder).purge()).isOne();

    assertThat(payloads(catbird().pull(TEXT).pop(1))).containsExactly("next");
    assertThat(catbird().enqueue(TEXT.job("again").withDeduplicationKey("d")).duplicate())
        .isFalse();
    assertThat(all().purge()).isEqualTo(2);
    for (String table :
        List.of(
            "cb_messages",
            "cb_jobs",
            "cb_job_results",
            "cb_job_errors",
            "cb_keys",
            "cb_key_holds")) {
      assertThat(db.queryLong("SELECT count(*) FROM " + table)).as(table).isZero();
    }
  }

  @Test
  void purgeKeepsARunningJobUntilItHasEnded() {
    Job<String> job = running(TEXT.job("running"));
    assertThat(all().purge()).isZero();
    assertThat(job.isCancelled()).isTrue();
    catbird().pull(TEXT).complete(job);
    assertThat(all().purge()).isOne();
  }

  @Test
  void aWorkflowIsPurgedOnlyAsAWhole() {
    Job<String> first = running(TEXT.job("first"));
    first.enqueue(OTHER, "child");
    catbird().pull(TEXT).complete(first);
    assertThat(only(first.id()).purge()).isZero();
    assertThat(catbird().jobs(JobFilter.all().withWorkflow(first.id())).purge()).isEqualTo(2);
    assertThat(catbird().workflowStatus(first.id())).isEmpty();
  }

  @Test
  void eachChangeCountsEveryJobOnceAcrossBatches() {
    enqueueMany(TEXT, 1100);
    assertThat(
            List.of(
                all().reschedule(Instant.EPOCH),
                all().reschedule(db.now().plusSeconds(3600)),
                all().runNow(),
                all().cancel(),
                all().retryFirst(),
                all().purge()))
        .containsOnly(1100L);
  }

  @Test
  void anUnknownIdChangesNothing() {
    long id = failed(TEXT.job("bystander"));
    for (Jobs none : List.of(only(0), only(id + 1))) {
      assertThat(
              List.of(
                  none.retry(),
                  none.retryFirst(),
                  none.runNow(),
                  none.reschedule(Instant.EPOCH),
                  none.cancel(),
                  none.purge()))
          .containsOnly(0L);
    }
    assertThatThrownBy(() -> catbird().retryJob(id + 1)).isInstanceOf(NotFoundException.class);
    assertThat(state(id)).isEqualTo(FAILED);
  }

  @Test
  void changesRollBackWithTheCallersTransaction() throws SQLException {
    long id = enqueue("kept");
    Connection tx = db.begin();
    assertThat(catbird().on(tx).dropQueue(QUEUE)).isOne();
    tx.rollback();
    assertThat(state(id)).isEqualTo(READY);
  }
}
