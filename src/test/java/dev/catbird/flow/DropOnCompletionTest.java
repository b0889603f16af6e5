package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.support.Wait;
import org.junit.jupiter.api.Test;

class DropOnCompletionTest extends FlowFixture {
  private static final JobType<String> DROPPED = TEXT.withDropOnCompletion();
  private static final Output<String> RESULT = DROPPED.output(String.class);

  @Test
  void aCompletedJobCanBeAwaitedAndThenLeavesOnlyItsDeduplicationKey() {
    start(DROPPED, job -> job.setOutput(RESULT, job.payload()));
    NewJob<String> keyed = DROPPED.job("keyed").withDeduplicationKey("k");
    long kept = enqueue(keyed);
    long plain = enqueue(DROPPED.job("plain"));
    awaitEnd(kept, COMPLETED);
    assertThat(awaitEnd(plain, COMPLETED).output(RESULT)).contains("plain");
    assertThat(db.queryLong("SELECT count(*) FROM cb_messages")).isZero();
    db.advanceClock(ofMinutes(2));
    Wait.until(() -> catbird().jobStatus(plain).isEmpty());
    assertThat(catbird().enqueue(keyed)).isEqualTo(new Enqueued(kept, true));
  }

  @Test
  void aFailedJobKeepsItsPayloadForARetry() {
    start(
        DROPPED,
        job -> {
          record(job);
          if (ran.size() == 1) {
            throw new PermanentFailureException("once");
          }
        });
    long id = enqueue(DROPPED.job("x"));
    awaitEnd(id, FAILED);
    catbird().retryJob(id);
    awaitEnd(id, COMPLETED);
    assertThat(ran).containsExactly("x", "x");
  }

  @Test
  void aJoinReadsTheOutputsOfDroppedJobsHoweverLateItRuns() {
    JobType<Void> split = QUEUE.jobType("split").withDropOnCompletion();
    JobType<Void> join = QUEUE.jobType("join");
    db.start(
        process()
            .handle(
                split,
                job -> {
                  job.enqueue(DROPPED, "a");
                  job.enqueue(DROPPED, "b");
                  job.enqueueAfter(join.job());
                })
            .handle(DROPPED, job -> job.setOutput(RESULT, job.payload())));
    long workflow = enqueue(split.job());
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_job_results") == 3);
    db.advanceClock(ofMinutes(2));
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_timers") == 0);
    db.start(process().handle(join, job -> ran.addAll(job.dependencyOutputs(RESULT))));
    assertThat(catbird().awaitWorkflow(workflow, Wait.LIMIT).state()).isEqualTo(COMPLETED);
    assertThat(ran).containsExactly("a", "b");
  }
}
