package dev.catbird.kit;

import static dev.catbird.kit.KitFixture.OTHER;
import static dev.catbird.kit.KitFixture.TASK;
import static dev.catbird.kit.KitFixture.WORK;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.CodecException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobRef;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Progress;
import dev.catbird.job.Signal;
import dev.catbird.stream.NewMessage;
import dev.catbird.testing.Ending;
import dev.catbird.testing.JobResult;
import dev.catbird.testing.TestJob;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TestJobTest {
  private static final Signal<String> ANSWER = Signal.named("answer", String.class);
  private static final JobType<String> ASKING = TASK.withSignal(ANSWER);
  private static final Output<Integer> SIZE = OTHER.output(Integer.class);
  private static final Output<String> RESULT = TASK.output(String.class);
  private static final Instant TIME = Instant.parse("2030-01-01T00:00:00Z");

  @Test
  void theHandlerSeesWhatTheJobWasGiven() {
    TestJob.of(ASKING.job("text").withHeader("a", "1"))
        .withId(7)
        .withWorkflowId(3)
        .withAttempt(4)
        .withTick(TIME)
        .withCancelRequest()
        .withSignal(ANSWER, "yes")
        .withDependencyOutput(SIZE, 1)
        .withDependency(OTHER, JobState.FAILED)
        .withDependencyOutput(SIZE, 2)
        .run(
            job -> {
              assertThat(job)
                  .extracting(Job::id, Job::workflowId, Job::attempt, Job::payload, Job::dueAt)
                  .containsExactly(7L, 3L, 4, "text", TIME);
              assertThat(job.mayHaveRunBefore() && job.isCancelled()).isTrue();
              assertThat(job.headers()).containsEntry("a", "1");
              assertThat(job.tick()).contains(TIME);
              assertThat(job.signal(ANSWER)).isEqualTo("yes");
              assertThat(job.dependencyOutputs(SIZE)).containsExactly(1, 2);
              assertThat(job.dependencies())
                  .map(JobStatus::state)
                  .containsExactly(JobState.COMPLETED, JobState.FAILED, JobState.COMPLETED);
            })
        .assertCompleted();
  }

  @Test
  void aBareJobHasNoInputs() {
    TestJob.of(ASKING, "x")
        .run(
            job -> {
              assertThat(job.attempt()).isOne();
              assertThat(job.mayHaveRunBefore() || job.isCancelled()).isFalse();
              assertThat(job.workflowId()).isEqualTo(job.id());
              assertThat(job.signalIfReceived(ANSWER)).isEmpty();
              assertThat(job.message()).isEmpty();
              assertThat(job.dependencies()).isEmpty();
            })
        .assertCompleted();
  }

  @Test
  void aTriggeredJobHasItsMessageOrFailsUncalled() {
    NewMessage message = NewMessage.of("a.b", "text").withKey("k").withHeader("h", "v");

    TestJob.fromMessage(TASK, message)
        .run(
            job -> {
              assertThat(job.payload()).isEqualTo("text");
              assertThat(job.headers()).isEqualTo(Map.of("h", "v"));
              assertThat(job.message().orElseThrow().topic()).isEqualTo("a.b");
              assertThat(job.message().orElseThrow().key()).contains("k");
            })
        .assertCompleted();
    JobResult misfit =
        TestJob.fromMessage(WORK.jobType("number", Integer.class), message).run(job -> {});
    assertThat(misfit.assertEnding(Ending.FAILED).error()).containsInstanceOf(CodecException.class);
  }

  @Test
  void theResultHasWhatWasAdded() {
    JobResult result = TestJob.of(TASK, "x").run(TestJobTest::addEverything).assertCompleted();

    assertThat(result.enqueued(OTHER)).containsExactly("first", "second", "join");
    assertThat(result.jobs().get(1).priority()).isEqualTo(5);
    assertThat(result.dependenciesOf(OTHER.job("join"))).containsExactly(OTHER.job("first"));
    assertThat(result.compensations()).containsExactly(OTHER.job("undo"));
    assertThat(result.messages()).containsExactly(NewMessage.of("done", 1));
    assertThat(result.output(RESULT)).contains("out");
    assertThat(result.progress()).containsExactly(new Progress(0.5, "half"));
    assertThat(result.delay()).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> result.output(SIZE));
  }

  @Test
  void aFailureKeepsOnlyWhatWasAddedForItAndSaysSo() {
    JobResult result =
        TestJob.of(TASK.withBackoff(Backoff.fixed(ofMinutes(3))), "x")
            .run(
                job -> {
                  addEverything(job);
                  throw new IOException("down");
                });

    assertThat(result.assertEnding(Ending.RETRYING).delay()).contains(ofMinutes(3));
    assertThat(result.enqueued(OTHER)).containsExactly("alert");
    assertThat(result.output(RESULT)).isEmpty();
    assertThatThrownBy(() -> result.assertPublished("done")).hasMessageContaining("down");
    assertThatThrownBy(result::assertCompleted).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void endingsAreThoseOfARuntime() {
    TestJob<String> job = TestJob.of(TASK.job("x").withMaxAttempts(2));
    JobHandler<String> retrying = j -> j.endWith(j.retryAt(TIME, new IOException()));

    assertThat(job.run(j -> j.endWith(j.snooze(ofMinutes(1)))).assertEnding(Ending.SNOOZED).delay())
        .contains(ofMinutes(1));
    job.run(j -> j.endWith(j.discard())).assertEnding(Ending.CANCELLED);
    job.run(j -> j.endWith(new PermanentFailureException("no"))).assertEnding(Ending.FAILED);
    assertThat(job.run(retrying).assertEnding(Ending.RETRYING).retryTime()).contains(TIME);
    job.withAttempt(2).run(retrying).assertEnding(Ending.FAILED);
    assertThatThrownBy(() -> job.run(j -> assertThat(j.id()).isNegative()))
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void storedStepsAreNotRunAgain() {
    JobResult result =
        TestJob.of(TASK, "x")
            .withStep("charge", "payment-1")
            .withStep("log")
            .run(
                job -> {
                  job.setOutput(RESULT, job.step("charge", String.class, () -> "payment-2"));
                  job.step("log", () -> {});
                  job.step("ship", () -> {});
                });

    assertThat(result.output(RESULT)).contains("payment-1");
    assertThat(result.steps()).containsExactly("ship");
  }

  @Test
  void eachJobOfABatchHasItsOwnEndingAndIsClosedAfterwards() {
    List<Job<String>> seen = new ArrayList<>();

    List<JobResult> results =
        TestJob.runBatch(
            List.of(TestJob.of(TASK, "good"), TestJob.of(TASK, "bad")),
            jobs -> {
              seen.addAll(jobs);
              jobs.get(1).endWith(new IOException());
            });

    assertThat(results).map(JobResult::ending).containsExactly(Ending.COMPLETED, Ending.RETRYING);
    assertThatIllegalStateException().isThrownBy(() -> seen.get(0).enqueue(OTHER, "late"));
  }

  @Test
  void aJobThatCouldNotExistIsRefused() {
    TestJob<String> job = TestJob.of(TASK, "x");

    assertThatIllegalArgumentException().isThrownBy(() -> job.withAttempt(0));
    assertThatIllegalArgumentException().isThrownBy(() -> job.withId(0));
    assertThatIllegalArgumentException().isThrownBy(() -> job.withSignal(ANSWER, "yes"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> job.withDependency(OTHER, JobState.READY));
  }

  private static void addEverything(Job<String> job) {
    JobRef first = job.enqueue(OTHER, "first");
    job.enqueue(OTHER.job("second").withPriority(5));
    job.enqueueAfter(OTHER.job("join"), first);
    job.onWorkflowFailure(OTHER.job("undo"));
    job.enqueueOnFailure(OTHER.job("alert"));
    job.publish("done", 1);
    job.setOutput(RESULT, "out");
    job.reportProgress(0.5, "half");
  }
}
