package dev.catbird.workflows;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Wait.ForJob;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Workflows that are declared up front. */
class GraphTest extends WorkflowFixture {
  private static JobGraph.Builder tree() {
    return JobGraph.builder()
        .add("root", task("root"), "branch", "leaf 3")
        .add("branch", task("branch"), "leaf 1", "leaf 2")
        .add("leaf 1", task("leaf 1"))
        .add("leaf 2", task("leaf 2"))
        .add("leaf 3", task("leaf 3"));
  }

  @Test
  void parentsWaitForTheirChildrenAndReadTheirOutputs() {
    db.start(
        catbird()
            .runtime()
            .handle(
                TASK, job -> job.setOutput(RESULT, job.payload() + job.dependencyOutputs(RESULT))));
    EnqueuedGraph graph = enqueue(tree());

    awaitEnd(graph.id(), COMPLETED);
    assertThat(status(id(graph, "root")).output(RESULT))
        .contains("root[branch[leaf 1[], leaf 2[]], leaf 3[]]");
  }

  @Test
  void aGraphIsReadBackWithItsEdgesAndWhatEachJobWaitsFor() {
    EnqueuedGraph graph = enqueue(tree());
    long branch = id(graph, "branch");
    long leaf = id(graph, "leaf 3");

    List<JobStatus> jobs = jobs(graph.id());
    assertThat(jobs).extracting(JobStatus::id).containsExactlyElementsOf(graph.jobIds().values());
    assertThat(jobs).extracting(JobStatus::workflowId).containsOnly(jobs.get(0).id());
    assertThat(jobs)
        .extracting(JobStatus::state)
        .containsExactly(READY, READY, WAITING, READY, WAITING);
    assertThat(jobs.get(2).dependencies())
        .containsExactly(id(graph, "leaf 1"), id(graph, "leaf 2"));
    assertThat(jobs.get(4).waitsFor()).containsExactly(new ForJob(branch), new ForJob(leaf));

    tasks.hold("branch");
    start();
    awaitJobs(graph.id(), COMPLETED, COMPLETED, RUNNING, COMPLETED, WAITING);
    assertThat(status(id(graph, "root")).waitsFor()).containsExactly(new ForJob(branch));
    assertThat(status(id(graph, "root")).dependencies()).containsExactly(branch, leaf);
  }

  @Test
  void aGraphIsWrittenWholeOrNotAtAll() throws SQLException {
    Connection tx = db.begin();
    long rolledBack = catbird().on(tx).enqueueGraph(tree().build()).id();
    assertThat(catbird().on(tx).workflowStatus(rolledBack).orElseThrow().jobs()).hasSize(5);
    assertThat(catbird().workflowStatus(rolledBack)).isEmpty();
    tx.rollback();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> enqueue(tree().add("huge", task("x".repeat(9 << 20)), "root")))
        .withMessageContaining("limit");

    assertThat(rows("cb_messages") + rows("cb_workflows") + rows("cb_waits")).isZero();
  }

  @Test
  void aDeduplicationKeyMakesTheWholeGraphIdempotent() {
    JobGraph keyed = tree().build().withDeduplicationKey("k");
    EnqueuedGraph first = catbird().enqueueGraph(keyed);

    assertThat(first.duplicate()).isFalse();
    assertThat(catbird().enqueueGraph(keyed))
        .isEqualTo(new EnqueuedGraph(first.id(), Map.of(), true));
    assertThat(rows("cb_jobs")).isEqualTo(5);
  }

  @Test
  void aCycleIsRefusedWithItsPath() {
    JobGraph.Builder graph =
        JobGraph.builder()
            .add("outside", task("x"), "a")
            .add("a", task("x"), "b")
            .add("b", task("x"), "a");
    assertThatIllegalArgumentException()
        .isThrownBy(graph::build)
        .withMessage("The graph has a cycle: \"a\" waits for \"b\" waits for \"a\".");
    assertThatIllegalArgumentException()
        .isThrownBy(JobGraph.builder().add("a", task("x"), "a")::build)
        .withMessageContaining("\"a\" waits for \"a\"");
  }

  @Test
  void otherMistakesAreRefusedWithTheReason() {
    assertThatIllegalArgumentException()
        .isThrownBy(JobGraph.builder()::build)
        .withMessageContaining("number of jobs");
    assertThatIllegalArgumentException()
        .isThrownBy(tree().add("a", task("x"), "typo")::build)
        .withMessageContaining("\"typo\", which is not in the graph");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> tree().add("root", task("x")))
        .withMessageContaining("two jobs named \"root\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> tree().add("a", task("x").withDeduplicationKey("k")))
        .withMessageContaining("Give the whole graph a");
  }
}
