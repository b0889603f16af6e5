package dev.catbird.flow;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class BatchHandlerTest extends FlowFixture {
  @Test
  void aCallTakesWhatIsDueUpToItsSize() {
    List<Integer> sizes = new CopyOnWriteArrayList<>();
    List<Long> ids = enqueue(25, i -> TEXT.job("x"));
    db.start(process().handleBatch(TEXT, 10, jobs -> sizes.add(jobs.size())));
    awaitCompleted(ids);
    assertThat(sizes).containsExactlyInAnyOrder(10, 10, 5);
  }

  @Test
  void eachJobHasItsOwnOutcome() {
    Output<String> result = TEXT.output(String.class);
    List<Long> ids = enqueue(4, i -> TEXT.job("x"));
    long undecodable = enqueue(QUEUE.jobType("text", List.class).job(List.of(1)));
    db.start(
        process()
            .handleBatch(
                TEXT,
                jobs -> {
                  jobs.get(0).setOutput(result, "of " + jobs.size());
                  jobs.get(1).endWith(new PermanentFailureException("bad"));
                  jobs.get(2).endWith(jobs.get(2).snooze(ofHours(1)));
                  jobs.get(3).endWith(jobs.get(3).discard());
                }));
    assertThat(awaitEnd(ids.get(0), COMPLETED).output(result)).contains("of 4");
    awaitEnd(ids.get(1), FAILED);
    assertThat(awaitScheduled(ids.get(2)).attempts()).isZero();
    awaitEnd(ids.get(3), CANCELLED);
    awaitEnd(undecodable, FAILED);
  }

  @Test
  void throwingFailsEachJobThatHasNoOutcomeOfItsOwn() {
    List<Long> ids = enqueue(3, i -> TEXT.job("x"));
    db.start(
        process()
            .handleBatch(
                TEXT.withMaxAttempts(1),
                jobs -> {
                  jobs.get(0).endWith(jobs.get(0).discard());
                  throw new IOException("down");
                }));
    awaitEnd(ids.get(0), CANCELLED);
    awaitEnd(ids.get(1), FAILED);
    awaitEnd(ids.get(2), FAILED);
  }

  @Test
  void cancellingOneJobDoesNotInterruptItsBatch() {
    List<Long> ids = enqueue(2, i -> TEXT.job("x"));
    db.start(
        process()
            .handleBatch(
                TEXT,
                jobs -> {
                  jobs.forEach(this::record);
                  Wait.until(jobs.get(0)::isCancelled);
                }));
    Wait.until(() -> !ran.isEmpty());
    catbird().cancelJob(ids.get(0));
    awaitEnd(ids.get(0), CANCELLED);
    assertThat(awaitEnd(ids.get(1), COMPLETED).errors()).isEmpty();
  }

  @Test
  void cancellingOneJobDuringItsStepFailsNoOtherAndStoresNoStep() {
    List<Long> ids = enqueue(2, i -> TEXT.job("x"));
    db.start(
        process()
            .handleBatch(
                TEXT.withMaxAttempts(1),
                jobs -> {
                  Job<String> first = jobs.get(0);
                  first.step(
                      "gives up",
                      () -> {
                        record(first);
                        if (jobs.size() == 2) {
                          catbird().cancelJob(first.id());
                          Wait.until(first::isCancelled);
                        }
                      });
                }));
    awaitEnd(ids.get(0), CANCELLED);
    awaitEnd(ids.get(1), COMPLETED);

    catbird().retryJob(ids.get(0));
    awaitEnd(ids.get(0), COMPLETED);
    assertThat(ran).hasSize(2);
  }

  @Test
  void theGlobalLimitCountsJobsAndNotCalls() {
    JobType<String> type = text(QUEUE.withGlobalConcurrency(3));
    enqueue(10, i -> type.job("x"));
    db.start(process().handleBatch(type, jobs -> turnstile.hold(jobs.get(0))));
    turnstile.awaitInside(1);
    assertThat(claimed()).isEqualTo(3);
  }
}
