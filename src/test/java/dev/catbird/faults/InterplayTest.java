package dev.catbird.faults;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Puller;
import dev.catbird.job.Queue;
import dev.catbird.stream.Subscription;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Faults that take two features, or one feature twice, to bring about. */
class InterplayTest extends DatabaseFixture {
  private static final Queue QUEUE = Queue.named("main");
  private static final JobType<String> TEXT = QUEUE.jobType("text", String.class);

  // The stream grows between the scan and the question whether the server lags, as on a standby
  // that replays the last of its WAL and is promoted.
  @Test
  void aPositionThatTheServerReachesDuringTheReadIsNotPastTheEnd() {
    Catbird writer = catbird();
    DataSources.Spy catchUp =
        (method, arguments) -> {
          if (Arrays.toString(arguments).contains("pg_is_in_recovery()")) {
            writer.publish("replayed", 1);
            writer.lastPosition();
          }
        };
    Catbird reader = db.newCatbird(DataSources.spiedOn(db.pool(), connection -> catchUp));

    assertThat(reader.readAfter(1, 10).position()).isEqualTo(1);
    assertThat(writer.lastPosition()).isEqualTo(1);
  }

  @Test
  void aWorkflowCanBeCancelledAfterItsRunningJobWasCancelledTwice() {
    long id = catbird().enqueue(TEXT, "x").id();
    Puller<String> puller = catbird().pull(TEXT);
    Job<String> job = puller.claim(ofHours(1)).orElseThrow();
    catbird().cancelJob(id);
    catbird().cancelJob(id);

    assertThat(catbird().cancelWorkflow(id)).isTrue();
    assertThat(job.isCancelled()).isTrue();
  }

  @Test
  void anEarlierClaimsExtensionDoesNotKeepAJobThatWasClaimedAgain() {
    catbird().enqueueAll(List.of(TEXT.job("again"), TEXT.job("kept")));
    Puller<String> puller = catbird().pull(TEXT);
    List<Job<String>> first = puller.claim(2, ofMinutes(1));
    puller.extendAll(first, ofHours(1));
    puller.release(first.get(0));
    assertThat(puller.claim(ofMinutes(1))).isPresent();
    db.advanceClock(ofMinutes(2));

    assertThat(puller.claim(2, ofMinutes(1))).extracting(Job::payload).containsExactly("again");
  }

  @Test
  void aHungBatchFailsWholeAlsoIfOneOfItsJobsWasCancelled() throws InterruptedException {
    JobType<String> type = TEXT.withTimeout(ofMillis(1500)).withMaxAttempts(1);
    Semaphore never = new Semaphore(0);
    db.closeLater(() -> never.release(100));
    CountDownLatch started = new CountDownLatch(1);
    List<Enqueued> jobs = catbird().enqueueAll(Collections.nCopies(20, type.job("x")));
    db.start(
        catbird()
            .runtime()
            .handleBatch(
                type,
                batch -> {
                  started.countDown();
                  never.acquireUninterruptibly();
                }));
    started.await();
    catbird().cancelJob(jobs.get(0).id());

    assertThat(awaitJob(jobs.get(19).id()).state()).isEqualTo(JobState.FAILED);
    Wait.until(() -> rows("cb_jobs") == 0);
  }

  @Test
  void largeBatchesWithUniqueKeysInOppositeOrdersDoNotDeadlock() {
    String payload = "x".repeat(1 << 19);
    List<NewJob<String>> jobs =
        IntStream.range(0, 24).mapToObj(i -> TEXT.job(payload).withUniqueKey("k" + i)).toList();
    List<NewJob<String>> reversed = new ArrayList<>(jobs);
    Collections.reverse(reversed);
    catbird();

    CompletableFuture<?> other = CompletableFuture.runAsync(() -> catbird().enqueueAll(reversed));
    catbird().enqueueAll(jobs);
    other.join();
    assertThat(rows("cb_jobs")).isEqualTo(jobs.size());
  }

  @Test
  void aPayloadThatDoesNotDecodeStaysOutOfTheLogHoweverTheErrorIsWrapped() {
    catbird().publish("a", Json.of("\"confidential\""));
    db.start(
        catbird()
            .runtime()
            .consume(
                Subscription.fromOldest("reader"),
                messages ->
                    CompletableFuture.completedFuture(messages.get(0))
                        .thenAccept(message -> message.payload(Integer.class))
                        .join()));

    Wait.until(() -> db.logs().toString().contains("cannot be read as"));
    assertThat(db.logs().toString()).doesNotContain("confidential");
  }
}
