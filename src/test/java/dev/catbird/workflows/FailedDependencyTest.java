package dev.catbird.workflows;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobError;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailedDependencyTest extends WorkflowFixture {
  private EnqueuedGraph enqueueChain() {
    return enqueue(
        JobGraph.builder().add("a", task("a")).add("b", task("b"), "a").add("c", task("c"), "b"));
  }

  @Test
  void aFailureEndsTheDependentsWithTheReasonAndARetryRevivesThem() {
    tasks.fail("a");
    start();
    EnqueuedGraph graph = enqueueChain();

    List<JobStatus> jobs = awaitEnd(graph.id(), FAILED).jobs();
    assertThat(jobs).extracting(JobStatus::state).containsExactly(FAILED, CANCELLED, CANCELLED);
    assertThat(jobs.get(1).errors())
        .singleElement()
        .extracting(JobError::text)
        .asString()
        .contains("job " + id(graph, "a"), "FAILED");
    assertThat(jobs.get(2).errors())
        .singleElement()
        .extracting(JobError::text)
        .asString()
        .contains("job " + id(graph, "b"), "CANCELLED");

    tasks.mend("a");
    assertThat(catbird().retryJob(graph.id())).isTrue();
    awaitEnd(graph.id(), COMPLETED);
    assertThat(tasks.started()).containsExactly("a", "a", "b", "c");
  }

  @Test
  void cancellingADependencyEndsItsDependentsWithNoRuntime() {
    EnqueuedGraph graph = enqueueChain();
    catbird().cancelJob(id(graph, "b"));

    assertThat(jobs(graph.id()))
        .extracting(JobStatus::state)
        .containsExactly(READY, CANCELLED, CANCELLED);
    assertThat(status(id(graph, "c")).errors().get(0).text()).contains("job " + id(graph, "b"));
  }

  @Test
  void purgingADependencyEndsItsDependentsAndLeavesThemVisible() {
    EnqueuedGraph graph = enqueueChain();
    assertThat(catbird().jobs(JobFilter.all().withId(id(graph, "b"))).purge()).isZero();

    assertThat(jobs(graph.id()))
        .extracting(JobStatus::state)
        .containsExactly(READY, CANCELLED, CANCELLED);
    assertThat(status(id(graph, "c")).errors().get(0).text()).contains("job " + id(graph, "b"));
  }

  @Test
  void aDependentEndsWithoutWaitingForItsOtherDependencies() {
    tasks.fail("a");
    tasks.hold("b");
    start();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("a", task("a"))
                .add("b", task("b"))
                .add("join", task("join"), "a", "b"));

    awaitJobs(graph.id(), FAILED, RUNNING, CANCELLED);
    assertThat(state(graph.id())).isEqualTo(RUNNING);
  }

  @Test
  void aDependentThatAcceptsAnyOutcomeRunsAndSeesEach() {
    tasks.fail("a");
    tasks.on(
        "report", job -> job.dependencies().forEach(dependency -> seen.add(dependency.state())));
    start();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("a", task("a"))
                .add("b", task("b"), "a")
                .add("c", task("c"))
                .add("report", task("report").withAnyOutcome(), "a", "b", "c"));

    awaitEnd(graph.id(), FAILED);
    assertThat(seen).containsExactly(FAILED, CANCELLED, COMPLETED);
  }

  @Test
  void aJoinOfTwoFailuresGoesOnOnlyWhenBothAreRetried() {
    tasks.fail("a");
    tasks.fail("b");
    start();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("a", task("a"))
                .add("b", task("b"))
                .add("join", task("join"), "a", "b"));
    awaitEnd(graph.id(), FAILED);
    tasks.mend("a");
    tasks.mend("b");

    catbird().retryJob(id(graph, "a"));
    assertThat(awaitEnd(graph.id(), FAILED).jobs())
        .extracting(JobStatus::state)
        .containsExactly(COMPLETED, FAILED, CANCELLED);
    catbird().retryJob(id(graph, "b"));
    awaitEnd(graph.id(), COMPLETED);
    assertThat(tasks.started()).containsOnlyOnce("join");
  }

  @Test
  void aRetryInAnOpenTransactionHoldsUpNoOtherWorkflow() throws SQLException {
    tasks.fail("a");
    tasks.hold("b");
    start();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder().add("a", task("a")).add("b", task("b")).add("c", task("c"), "b"));
    awaitJobs(graph.id(), FAILED, RUNNING, WAITING);
    tasks.mend("a");
    Connection tx = db.begin();
    catbird().on(tx).retryJob(graph.id());
    tasks.release("b");
    awaitJob(id(graph, "b"));

    catchUp();
    tx.commit();
    awaitEnd(graph.id(), COMPLETED);
  }

  @Test
  void cancellingItsOnlyFailedJobMakesAWorkflowCancelled() {
    tasks.fail("a");
    start();
    long id = enqueueChain().id();
    awaitEnd(id, FAILED);

    assertThat(catbird().cancelJob(id)).isTrue();
    catchUp();
    assertThat(state(id)).isEqualTo(CANCELLED);
  }
}
