package dev.catbird.pull;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.EXPIRED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.Puller;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClaimTest extends PullFixture {
  @Test
  void claimsDueJobsOfItsTypeByPriorityAndThenAge() {
    enqueue("first");
    enqueue(OTHER.job("other"));
    enqueue(TEXT.job("later").withDelay(ofHours(1)));
    enqueue("second");
    long urgent = enqueue(TEXT.job("urgent").withPriority(1).withHeader("trace", "7"));

    List<Job<String>> two = claim(TEXT, 2);

    assertThat(payloads(two)).containsExactly("urgent", "first");
    assertThat(two.get(0).headers()).isEqualTo(Map.of("trace", "7"));
    assertThat(state(urgent)).isEqualTo(RUNNING);
    assertThat(payloads(claim(TEXT, 10))).containsExactly("second");
    assertThat(catbird().pull(TEXT).claim(VISIBILITY)).isEmpty();
  }

  @Test
  void competingPullersGetEachJobOnce() {
    enqueueMany(TEXT, 400);
    List<CompletableFuture<List<String>>> pullers =
        Stream.generate(() -> otherProcess().pull(TEXT))
            .limit(4)
            .map(puller -> CompletableFuture.supplyAsync(() -> drain(puller)))
            .toList();

    assertThat(pullers.stream().flatMap(puller -> puller.join().stream()))
        .hasSize(400)
        .doesNotHaveDuplicates();
  }

  @Test
  void aWaitingClaimGetsAJobThatComesLater() throws Exception {
    FutureTask<List<Job<String>>> waiting = startWaiting(otherProcess());
    enqueue("late");
    assertThat(payloads(waiting.get())).containsExactly("late");
  }

  @Test
  void aWaitThatRunsOutIsEmpty() {
    Puller<String> puller = catbird().pull(TEXT);
    Duration wait = Duration.ofMillis(200);
    long start = System.nanoTime();
    assertThat(puller.claim(1, VISIBILITY, wait)).isEmpty();
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(wait.toNanos());
  }

  @Test
  void closingEndsAWaitingClaim() {
    Catbird process = otherProcess();
    FutureTask<List<Job<String>>> waiting = startWaiting(process);
    process.close();
    assertThat(waiting)
        .failsWithin(ofSeconds(5))
        .withThrowableThat()
        .withCauseInstanceOf(IllegalStateException.class);
  }

  @Test
  void popCompletesWhatItClaims() {
    long first = enqueue("first");
    long second = enqueue("second");
    assertThat(payloads(catbird().pull(TEXT).pop(1))).containsExactly("first");
    assertThat(List.of(state(first), state(second))).containsExactly(COMPLETED, READY);
  }

  @Test
  void poppingItsLastJobEndsAWorkflow() {
    Job<String> first = running(TEXT.job("first"));
    first.enqueue(OTHER, "last");
    catbird().pull(TEXT).complete(first);

    catbird().pull(OTHER).pop(1);

    assertThat(catbird().workflowStatus(first.id()).orElseThrow().state()).isEqualTo(COMPLETED);
  }

  @Test
  void aPayloadThatDoesNotDecodeFailsAndTheNextJobIsClaimed() {
    long bad = enqueue(QUEUE.jobType("text", int[].class).job(new int[] {1}));
    enqueue("good");
    assertThat(payloads(claim(TEXT, 1))).containsExactly("good");
    assertThat(state(bad)).isEqualTo(FAILED);
  }

  @Test
  void anExpiredJobIsNotHandedOut() {
    long id = enqueue(TEXT.job("stale").withTimeToLive(ofMinutes(1)));
    db.advanceClock(ofMinutes(2));
    assertThat(claim(TEXT, 1)).isEmpty();
    assertThat(state(id)).isEqualTo(EXPIRED);
  }

  @Test
  void aBadArgumentClaimsNothing() {
    long id = enqueue("untouched");
    Puller<String> puller = catbird().pull(TEXT);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> puller.claim(0, VISIBILITY))
        .withMessageContaining("from 1 to 10000");
    assertThatIllegalArgumentException().isThrownBy(() -> puller.pop(10_001));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> puller.claim(Duration.ZERO))
        .withMessageContaining("visibility");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> puller.claim(1, VISIBILITY, ofSeconds(-1)));
    assertThat(state(id)).isEqualTo(READY);
  }

  private FutureTask<List<Job<String>>> startWaiting(Catbird process) {
    FutureTask<List<Job<String>>> claim =
        new FutureTask<>(() -> process.pull(TEXT).claim(5, VISIBILITY, Wait.LIMIT));
    Thread thread = new Thread(claim);
    thread.start();
    db.closeLater(() -> claim.cancel(true));
    Wait.until(
        () -> !catbird().queues().isEmpty() && thread.getState() == Thread.State.TIMED_WAITING);
    return claim;
  }

  private static List<String> drain(Puller<String> puller) {
    List<String> seen = new ArrayList<>();
    for (List<Job<String>> jobs = puller.claim(7, VISIBILITY);
        !jobs.isEmpty();
        jobs = puller.claim(7, VISIBILITY)) {
      seen.addAll(payloads(jobs));
      assertThat(puller.completeAll(jobs)).isEmpty();
    }
    return seen;
  }
}
