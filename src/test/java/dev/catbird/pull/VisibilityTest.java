package dev.catbird.pull;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.error.ClaimLostException;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Puller;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class VisibilityTest extends PullFixture {
  private static final Duration PAST_IT = VISIBILITY.plusMinutes(1);

  @Test
  void anUnsettledJobComesBackWithNoAttemptUsed() {
    running(TEXT.job("slow"));
    db.advanceClock(VISIBILITY.minusMinutes(1));
    assertThat(claim(TEXT, 1)).isEmpty();

    db.advanceClock(ofMinutes(2));

    assertThat(claim(TEXT, 1))
        .extracting(Job::attempt, Job::mayHaveRunBefore)
        .containsExactly(tuple(1, true));
  }

  @Test
  void aRuntimeTakesOverALapsedJob() {
    long id = running(TEXT.job("abandoned")).id();
    db.advanceClock(PAST_IT);
    db.start(catbird().runtime().handle(TEXT, job -> {}));
    assertThat(catbird().awaitJob(id, Wait.LIMIT).state()).isEqualTo(COMPLETED);
  }

  @Test
  void extendingKeepsOnlyTheJobsNamed() {
    enqueueMany(TEXT, 3);
    List<Job<String>> jobs = claim(TEXT, 3);
    catbird().pull(TEXT).extend(jobs.get(0), ofHours(1));
    assertThat(catbird().pull(TEXT).extendAll(jobs.subList(0, 2), ofMinutes(30))).isEmpty();

    db.advanceClock(PAST_IT);
    assertThat(payloads(catbird().pull(TEXT).pop(3))).containsExactly("2");
    db.advanceClock(ofMinutes(30));
    assertThat(payloads(otherProcess().pull(TEXT).pop(3))).containsExactly("1");
    db.advanceClock(ofMinutes(30));
    assertThat(payloads(claim(TEXT, 3))).containsExactly("0");
  }

  @Test
  void aFormerHolderCanChangeNothing() {
    Job<String> stale = running(TEXT.job("contested"));
    stale.publish("stale", 1);
    db.advanceClock(PAST_IT);
    Job<String> fresh = claim(TEXT, 1).get(0);
    long next = enqueue("next");
    Puller<String> puller = catbird().pull(TEXT);

    List<ThrowingCallable> writes =
        List.of(
            () -> puller.complete(stale),
            () -> puller.fail(stale, new IOException()),
            () -> puller.release(stale),
            () -> puller.delete(stale),
            () -> puller.extend(stale, VISIBILITY),
            () -> puller.completeAndClaim(stale, VISIBILITY));

    writes.forEach(write -> assertThatThrownBy(write).isInstanceOf(ClaimLostException.class));
    assertThat(status(stale.id()).errors()).isEmpty();
    assertThat(state(next)).isEqualTo(READY);
    assertThat(catbird().lastPosition()).isZero();
    puller.complete(fresh);
  }

  @Test
  void anOldLeaseDoesNotEndALaterClaim() {
    catbird().pull(TEXT).release(running(TEXT.job("again")));
    assertThat(otherProcess().pull(TEXT).claim(ofHours(1))).isPresent();
    db.advanceClock(PAST_IT);
    assertThat(claim(TEXT, 1)).isEmpty();
    assertThat(db.queryLong("SELECT count(*) FROM cb_pulls")).isOne();
  }

  @Test
  void aJobThatKeepsLapsingFails() {
    JobType<String> type = TEXT.withMaxLostClaims(2);
    long id = running(type.job("poison")).id();
    db.advanceClock(PAST_IT);
    assertThat(claim(type, 1)).hasSize(1);
    db.advanceClock(PAST_IT);
    assertThat(claim(type, 1)).isEmpty();
    assertThat(state(id)).isEqualTo(FAILED);
    assertThat(status(id).errors().get(0).summary()).contains("2 times");
  }
}
