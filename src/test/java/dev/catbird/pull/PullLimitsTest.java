package dev.catbird.pull;

import static dev.catbird.job.JobState.READY;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Puller;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PullLimitsTest extends PullFixture {
  private static final JobType<String> LIMITED =
      QUEUE.withGlobalConcurrency(2).jobType("text", String.class);

  @Test
  void pullersAndRuntimesShareTheGlobalLimit() {
    enqueueMany(LIMITED, 5);
    List<Job<String>> held = claim(LIMITED, 1);
    CountDownLatch started = new CountDownLatch(1);
    db.start(
        catbird()
            .runtime()
            .handle(
                LIMITED,
                job -> {
                  started.countDown();
                  new CountDownLatch(1).await();
                }));
    Wait.until(() -> started.getCount() == 0);
    assertThat(claim(LIMITED, 5)).isEmpty();

    catbird().pull(LIMITED).completeAll(held);

    Wait.until(() -> catbird().queueStatus(QUEUE).counts().get(READY).value() == 2);
  }

  @Test
  void aLapsedClaimGivesItsSlotBack() {
    enqueueMany(LIMITED, 5);
    assertThat(claim(LIMITED, 5)).hasSize(2);
    db.advanceClock(VISIBILITY.plusMinutes(1));
    assertThat(claim(LIMITED, 5)).hasSize(2);
  }

  @Test
  void popKeepsToTheRateLimit() {
    JobType<String> type = QUEUE.withRateLimit(3, ofHours(1)).jobType("text", String.class);
    enqueueMany(type, 10);
    assertThat(catbird().pull(type).pop(10)).hasSize(3);
    assertThat(catbird().pull(type).pop(10)).isEmpty();
    db.advanceClock(ofHours(2));
    assertThat(catbird().pull(type).pop(10)).hasSize(3);
  }

  @Test
  void claimsKeepToTheLimitPerKey() {
    JobType<String> type = QUEUE.withKeyConcurrency(2).jobType("text", String.class);
    Stream.of("a", "a", "a", "b").forEach(key -> enqueue(type.job(key).withConcurrencyKey(key)));
    assertThat(payloads(claim(type, 10))).containsExactlyInAnyOrder("a", "a", "b");
  }

  @Test
  void aPausedQueueGivesNothing() {
    enqueue("held");
    catbird().pause(QUEUE);
    assertThat(claim(TEXT, 1)).isEmpty();
    catbird().resume(QUEUE);
    assertThat(claim(TEXT, 1)).hasSize(1);
  }

  @Test
  void pullingATypeKnownOnlyByNameKeepsItsQueuesLimits() {
    catbird().declare(LIMITED);
    enqueueMany(LIMITED, 5);
    assertThat(claim(catbird().jobType("text"), 5)).hasSize(2);
  }

  @Test
  void declaringATypeWhoseQueueHasNoLimitsTakesNoneAway() {
    catbird().declare(LIMITED);
    catbird().declare(TEXT);
    assertThat(catbird().queueStatus(QUEUE).limits()).isEqualTo(LIMITED.queue().limits());
  }

  @Test
  void limitsHoldAgainWhenADroppedQueueIsUsedAgain() {
    catbird().declare(LIMITED);
    Puller<String> puller = catbird().pull(LIMITED);
    puller.pop(1);
    catbird().dropQueue(QUEUE);
    enqueueMany(LIMITED, 5);
    assertThat(puller.claim(5, VISIBILITY)).hasSize(2);
  }

  @Test
  void limitsHoldAfterTheFirstClaimsWereRolledBack() throws SQLException {
    Puller<String> puller = catbird().pull(LIMITED);
    Connection tx = db.begin();
    catbird().on(tx).pull(LIMITED).pop(1);
    catbird().on(tx).pull(LIMITED).pop(1);
    tx.rollback();
    enqueueMany(LIMITED, 5);
    assertThat(puller.claim(5, VISIBILITY)).hasSize(2);
  }
}
