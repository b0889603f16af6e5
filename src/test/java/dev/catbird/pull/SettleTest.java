package dev.catbird.pull;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.SCHEDULED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobError;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Puller;
import dev.catbird.stream.Message;
import dev.catbird.support.PullFixture;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SettleTest extends PullFixture {
  @Test
  void whatWasAddedTakesEffectWithTheCompletion() {
    Output<Integer> length = TEXT.output(Integer.class);
    Job<String> job = running(TEXT.job("four"));
    job.setOutput(length, 4);
    job.publish("measured", 4);
    job.enqueue(OTHER, "child");
    assertThat(claim(OTHER, 1)).isEmpty();

    catbird().pull(TEXT).complete(job);

    assertThat(status(job.id()).output(length)).contains(4);
    assertThat(catbird().readAfter(0, 10).messages())
        .extracting(Message::topic)
        .containsExactly("measured");
    assertThat(payloads(claim(OTHER, 1))).containsExactly("child");
  }

  @Test
  void failingBacksOffUntilTheAttemptsAreUsed() {
    JobType<String> type = TEXT.withMaxAttempts(2).withBackoff(Backoff.fixed(ofMinutes(1)));
    Job<String> job = running(type.job("flaky"));
    catbird().pull(type).fail(job, new IOException("one"));
    assertThat(state(job.id())).isEqualTo(SCHEDULED);

    db.advanceClock(ofMinutes(2));
    assertThat(catbird().pull(type).failAll(claim(type, 1), new IOException("two"))).isEmpty();

    assertThat(state(job.id())).isEqualTo(FAILED);
    assertThat(status(job.id()).errors())
        .extracting(JobError::summary)
        .containsExactly("java.io.IOException: one", "java.io.IOException: two");
  }

  @Test
  void aBatchGivesEachJobItsOwnOutcome() {
    enqueueMany(TEXT, 4);
    List<Job<String>> jobs = claim(TEXT, 4);
    jobs.get(1).endWith(jobs.get(1).snooze(ofHours(1)));
    jobs.get(2).endWith(jobs.get(2).discard());
    jobs.get(3).endWith(new PermanentFailureException("no"));

    catbird().pull(TEXT).completeAll(jobs);

    assertThat(jobs)
        .extracting(job -> state(job.id()))
        .containsExactly(COMPLETED, SCHEDULED, CANCELLED, FAILED);
  }

  @Test
  void releasedJobsKeepTheirPlacesAndAttempts() {
    enqueueMany(TEXT, 3);
    Puller<String> puller = catbird().pull(TEXT);
    assertThat(puller.releaseAll(puller.claim(2, VISIBILITY))).isEmpty();
    assertThat(puller.claim(3, VISIBILITY))
        .extracting(Job::payload, Job::attempt)
        .containsExactly(tuple("0", 1), tuple("1", 1), tuple("2", 1));
  }

  @Test
  void deletingRemovesThePayloadAtOnceAndTheRestLater() {
    enqueueMany(TEXT, 2);
    assertThat(catbird().pull(TEXT).deleteAll(claim(TEXT, 2))).isEmpty();
    assertThat(db.queryLong("SELECT count(*) FROM cb_messages")).isZero();
    assertThat(all().list(10).jobs())
        .extracting(JobStatus::state)
        .containsExactly(COMPLETED, COMPLETED);

    db.advanceClock(ofMinutes(2));
    claim(TEXT, 1);

    assertThat(all().count().value()).isZero();
  }

  @Test
  void aBatchNamesTheLostJobsAndSettlesTheOthers() {
    enqueueMany(TEXT, 3);
    List<Job<String>> jobs = claim(TEXT, 3);
    catbird().pull(TEXT).release(jobs.get(1));
    assertThat(catbird().pull(TEXT).completeAll(jobs)).containsExactly(jobs.get(1));
    assertThat(jobs)
        .extracting(job -> state(job.id()))
        .containsExactly(COMPLETED, READY, COMPLETED);
  }

  @Test
  void completeAndClaimWalksAnOrderingKey() {
    Job<String> first = running(TEXT.job("first").withOrderingKey("k"));
    enqueue(TEXT.job("second").withOrderingKey("k"));
    assertThat(claim(TEXT, 1)).isEmpty();
    Puller<String> puller = catbird().pull(TEXT);

    Job<String> second = puller.completeAndClaim(first, VISIBILITY).orElseThrow();

    assertThat(second.payload()).isEqualTo("second");
    assertThat(puller.completeAndClaim(second, VISIBILITY)).isEmpty();
    assertThat(List.of(state(first.id()), state(second.id()))).containsOnly(COMPLETED);
  }

  @Test
  void aCancelledJobSaysSoAndDoesNotComeBack() {
    Job<String> job = running(TEXT.job("unwanted"));
    assertThat(job.isCancelled()).isFalse();
    catbird().cancelJob(job.id());
    assertThat(job.isCancelled()).isTrue();
    catbird().pull(TEXT).release(job);
    assertThat(claim(TEXT, 1)).isEmpty();
    assertThat(state(job.id())).isEqualTo(CANCELLED);
  }

  @Test
  void aJobOfAnotherTypeIsRefused() {
    Job<String> job = running(OTHER.job("foreign"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> catbird().pull(TEXT).complete(job))
        .withMessageContaining("\"text\"");
    assertThat(state(job.id())).isEqualTo(RUNNING);
  }

  @Test
  void addingToAPoppedJobIsRefused() {
    enqueue("done");
    Job<String> job = catbird().pull(TEXT).pop(1).get(0);
    assertThatIllegalStateException().isThrownBy(() -> job.enqueue(OTHER, "would be lost"));
  }
}
