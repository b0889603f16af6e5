package dev.catbird.workflows;

import static dev.catbird.job.JobState.COMPLETED;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.codec.Json;
import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.NotFoundException;
import dev.catbird.job.JobGraph;
import org.junit.jupiter.api.Test;

class WorkflowStatusTest extends WorkflowFixture {
  @Test
  void aWaitInAnotherProcessEndsWithTheLastDescendantAndShowsEachOutput() {
    tasks.on("first", job -> job.enqueue(TASK, "child"));
    tasks.on("child", job -> job.enqueue(TASK, "grandchild"));
    tasks.on("grandchild", job -> job.setOutput(RESULT, "done"));
    db.start(runtime(otherProcess()));

    assertThat(awaitEnd(begin(), COMPLETED).jobs())
        .map(job -> job.output().map(Json::toString).orElse("none"))
        .containsExactly("none", "none", "\"done\"");
  }

  @Test
  void aWaitThatRunsOutSaysHowThingsStand() {
    long id = catbird().enqueue(PATIENT, "review").id();

    assertThatThrownBy(() -> catbird().awaitWorkflow(id, ofMillis(1)))
        .isInstanceOf(AwaitTimeoutException.class)
        .hasMessageContainingAll("Workflow " + id, "RUNNING");
    assertThatThrownBy(() -> catbird().awaitWorkflow(404, ofMillis(1)))
        .hasMessageContaining("no such workflow");
  }

  @Test
  void onlyTheFirstJobsIdNamesAWorkflow() {
    long second = id(enqueue(JobGraph.builder().add("a", task("a")).add("b", task("b"))), "b");

    assertThat(catbird().workflowStatus(second)).isEmpty();
    assertThatThrownBy(() -> catbird().cancelWorkflow(second))
        .isInstanceOf(NotFoundException.class)
        .hasMessageContaining("its first job's id");
  }
}
