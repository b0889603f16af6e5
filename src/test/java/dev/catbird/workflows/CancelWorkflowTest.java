package dev.catbird.workflows;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.RUNNING;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CancelWorkflowTest extends WorkflowFixture {
  @Test
  void everyJobEndsAndAHandlerInAnotherProcessIsInterrupted() {
    tasks.hold("running");
    db.start(runtime(otherProcess()));
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("done", task("done"))
                .add("running", task("running"), "done")
                .add("delayed", task("delayed").withDelay(ofHours(1)))
                .add("review", PATIENT.job("review"))
                .add("cleanup", task("cleanup").withAnyOutcome(), "running"));
    tasks.awaitStart("running");

    assertThat(catbird().cancelWorkflow(graph.id())).isTrue();
    assertThat(awaitEnd(graph.id(), CANCELLED).jobs())
        .extracting(JobStatus::state)
        .containsExactly(COMPLETED, CANCELLED, CANCELLED, CANCELLED, CANCELLED);
    assertThat(tasks.started()).containsExactly("done", "running");
    assertThat(catbird().cancelWorkflow(graph.id())).isFalse();
    assertThat(catbird().retryJob(id(graph, "running"))).isFalse();
  }

  @Test
  void cancellingOneRunningJobInterruptsItAndSparesOtherBranches() {
    tasks.hold("a");
    tasks.hold("other");
    db.start(runtime(otherProcess()));
    long id =
        enqueue(
                JobGraph.builder()
                    .add("a", task("a"))
                    .add("b", task("b"), "a")
                    .add("other", task("other")))
            .id();
    tasks.awaitStart("a");

    catbird().cancelJob(id);
    awaitJobs(id, CANCELLED, CANCELLED, RUNNING);
    tasks.release("other");
    assertThat(awaitEnd(id, CANCELLED).jobs().get(2).state()).isEqualTo(COMPLETED);
  }

  @ParameterizedTest(name = "the handler is the first job's: {0}")
  @ValueSource(booleans = {true, false})
  void childrenThatCommitAfterTheCancellationNeverRun(boolean isFirst) throws SQLException {
    JobType<String> parent = type(QUEUE, "parent");
    Connection tx = db.begin();
    CompletableFuture<Void> mayCommit = new CompletableFuture<>();
    db.start(
        runtime(otherProcess())
            .handle(
                parent,
                job -> {
                  job.enqueue(TASK, "child");
                  job.enqueue(PATIENT, "review");
                  job.enqueueAfter(task("join").withAnyOutcome());
                  catbird().on(tx).complete(job);
                  seen.add("written");
                  // Deaf to the interrupt, as a commit in flight is.
                  mayCommit.join();
                  Thread.interrupted();
                  tx.commit();
                }));
    tasks.on("first", job -> job.enqueue(parent, ""));
    long id = isFirst ? catbird().enqueue(parent, "").id() : begin();
    Wait.until(() -> !seen.isEmpty());

    assertThat(catbird().cancelWorkflow(id)).isTrue();
    mayCommit.complete(null);
    assertThat(awaitEnd(id, CANCELLED).jobs())
        .extracting(JobStatus::state)
        .endsWith(COMPLETED, CANCELLED, CANCELLED, CANCELLED);
    assertThat(tasks.started()).doesNotContain("child", "review", "join");
  }

  @Test
  void aCancellationInATransactionCountsOnlyIfThatCommits() throws SQLException {
    start();
    long id = catbird().enqueue(PATIENT, "review").id();
    Connection tx = db.begin();
    catbird().on(tx).cancelWorkflow(id);
    tx.rollback();
    catchUp();
    assertThat(state(id)).isEqualTo(RUNNING);

    catbird().on(tx).cancelWorkflow(id);
    tx.commit();
    awaitEnd(id, CANCELLED);
  }

  @Test
  void anOpenCancellationOfARunningJobHoldsUpNoOtherWorkflow() throws SQLException {
    tasks.hold("first");
    start();
    long id = begin();
    tasks.awaitStart("first");
    catbird().on(db.begin()).cancelJob(id);
    Connection tx = db.begin();
    catbird().on(tx).cancelWorkflow(id);
    tx.commit();

    catchUp();
  }

  @Test
  void aLoneJobIsCancelledAsAWorkflowWithNoRuntime() {
    long id = begin();

    assertThat(catbird().cancelWorkflow(id)).isTrue();
    assertThat(state(id)).isEqualTo(CANCELLED);
    assertThat(rows("cb_workflow_cancels")).isZero();
  }
}
