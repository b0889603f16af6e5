package dev.catbird.workflows;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.codec.TypeRef;
import dev.catbird.job.Job;
import dev.catbird.job.JobRef;
import dev.catbird.job.JobStatus;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a handler adds to its workflow. */
class AddedJobsTest extends WorkflowFixture {
  @Test
  void jobsAndOutputTakeEffectWithTheCompletionOnAnyQueue() {
    tasks.on(
        "first",
        job -> {
          job.enqueue(ELSEWHERE, "child");
          job.setOutput(RESULT, "draft");
          job.setOutput(RESULT, "final");
          seen.add(job.workflowId());
        });
    tasks.on("child", job -> seen.add(job.workflowId()));
    tasks.hold("first");
    start();
    long id = begin();
    Wait.until(() -> !seen.isEmpty());
    assertThat(rows("cb_jobs")).isEqualTo(1);
    assertThat(status(id).output(RESULT)).isEmpty();

    tasks.release("first");
    assertThat(awaitEnd(id, COMPLETED).jobs())
        .extracting(JobStatus::queue)
        .containsExactly("main", "other");
    assertThat(status(id).output(RESULT)).contains("final");
    assertThat(seen).containsExactly(id, id);
  }

  @Test
  void whatAFailedAttemptAddedIsDiscarded() {
    tasks.on(
        "first",
        job -> {
          job.enqueue(TASK, "child of attempt " + job.attempt());
          if (job.attempt() == 1) {
            job.setOutput(RESULT, "lost");
            job.onWorkflowFailure(task("undo"));
            throw new IOException("broke");
          }
        });
    tasks.fail("child of attempt 2");
    start();
    long id = begin();

    assertThat(awaitEnd(id, FAILED).jobs()).hasSize(2);
    assertThat(tasks.started()).containsExactly("first", "first", "child of attempt 2");
    assertThat(status(id).output()).isEmpty();
  }

  @Test
  void aJobWaitsForThoseNamedOrForAllBeforeItButNotForTheirDescendants() {
    tasks.on(
        "first",
        job -> {
          job.enqueue(TASK, "slow");
          JobRef quick = job.enqueue(TASK, "quick");
          job.enqueueAfter(task("after quick"), quick);
          job.enqueueAfter(TASK, "after all");
        });
    tasks.on("quick", job -> job.enqueue(TASK, "descendant"));
    tasks.hold("slow");
    tasks.hold("descendant");
    start();
    long id = begin();
    awaitJobs(id, COMPLETED, RUNNING, COMPLETED, COMPLETED, WAITING, RUNNING);

    tasks.release("slow");
    awaitJobs(id, COMPLETED, COMPLETED, COMPLETED, COMPLETED, COMPLETED, RUNNING);
    assertThat(state(id)).isEqualTo(RUNNING);
  }

  @Test
  void outputsComeByTypeInEnqueueOrderWhicheverEndedFirst() {
    Output<List<Long>> numbers = ELSEWHERE.output(new TypeRef<List<Long>>() {});
    tasks.on(
        "first",
        job -> {
          List.of("z", "silent", "a").forEach(name -> job.enqueue(TASK, name));
          job.enqueue(ELSEWHERE, "count");
          job.enqueueAfter(TASK, "join");
        });
    tasks.on("z", job -> job.setOutput(RESULT, "Z"));
    tasks.on("a", job -> job.setOutput(RESULT, "A"));
    tasks.on("count", job -> job.setOutput(numbers, List.of(1L, 2L)));
    tasks.on(
        "join",
        job -> {
          seen.add(job.dependencyOutputs(RESULT));
          seen.add(job.dependencyOutput(numbers));
          job.dependencyOutput(RESULT);
        });
    tasks.hold("z");
    start();
    long id = begin();
    awaitJobs(id, COMPLETED, RUNNING, COMPLETED, COMPLETED, COMPLETED, WAITING);
    tasks.release("z");

    JobStatus join = awaitEnd(id, FAILED).jobs().get(5);
    assertThat(seen).startsWith(List.of("Z", "A"), List.of(1L, 2L));
    assertThat(join.errors().get(0).summary()).contains("set by 2 of", "dependencyOutputs");
  }

  @Test
  void anOutputOfAnotherTypeIsRefusedAndNothingIsWritten() {
    tasks.on(
        "first",
        job -> {
          job.enqueue(TASK, "child");
          job.setOutput(ELSEWHERE.output(String.class), "stray");
        });
    start();

    JobStatus first = awaitJob(begin());
    assertThat(first.errors().get(0).summary())
        .contains("\"elsewhere\" cannot be set by a job of type \"task\"");
    assertThat(first.output()).isEmpty();
    assertThat(rows("cb_messages")).isEqualTo(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> first.output(ELSEWHERE.output(String.class)));
  }

  @Test
  void onlyThisAttemptsJobsWithoutADeduplicationKeyCanBeWaitedFor() {
    CompletableFuture<JobRef> foreign = new CompletableFuture<>();
    tasks.on("first", job -> foreign.complete(job.enqueue(TASK, "child")));
    tasks.on(
        "child",
        job -> {
          JobRef keyed = job.enqueue(task("keyed").withDeduplicationKey("k"));
          seen.add(catchThrowable(() -> job.enqueueAfter(task("never"), keyed)).getMessage());
          seen.add(
              catchThrowable(() -> job.enqueueAfter(task("never"), foreign.get())).getMessage());
        });
    start();

    awaitEnd(begin(), COMPLETED);
    assertThat(seen.get(0)).asString().contains("has a deduplication key");
    assertThat(seen.get(1)).asString().contains("only for jobs that this attempt has added");
    assertThat(tasks.started()).containsExactly("first", "child", "keyed");
  }

  @Test
  void aDuplicateThatAHandlerAddsStaysOutsideTheWorkflow() {
    NewJob<String> keyed = task("keyed").withDeduplicationKey("k").withDelay(ofDays(1));
    long outsider = catbird().enqueue(keyed).id();
    tasks.on("first", job -> job.enqueue(keyed));
    start();

    assertThat(awaitEnd(begin(), COMPLETED).jobs()).hasSize(1);
    assertThat(status(outsider).workflowId()).isEqualTo(outsider);
  }

  @Test
  void nothingCanBeAddedOnceTheHandlerHasReturned() {
    CompletableFuture<Job<String>> escaped = new CompletableFuture<>();
    tasks.on("first", escaped::complete);
    start();
    awaitEnd(begin(), COMPLETED);

    assertThatThrownBy(() -> escaped.join().enqueue(TASK, "late"))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("nothing can be added");
  }
}
