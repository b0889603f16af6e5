package dev.catbird.workflows;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkflowRetentionTest extends WorkflowFixture {
  private static final String TABLES_OF_DATA =
      """
      SELECT tablename::text FROM pg_tables
      WHERE schemaname = current_schema() AND tablename LIKE 'cb\\_%' AND tablename NOT LIKE '%history'
        AND tablename NOT IN ('cb_version', 'cb_job_types', 'cb_workers', 'cb_stream', 'cb_runs',
                              'cb_queues', 'cb_queue_usage', 'cb_intact', 'cb_parts', 'cb_retentions')""";

  @Test
  void outputsAndFailuresOutliveRetentionWhileTheWorkflowWaits() {
    tasks.on("scan", job -> job.setOutput(RESULT, "clean"));
    tasks.fail("extract");
    tasks.on(
        "review",
        job -> {
          seen.add(job.dependencyOutput(RESULT));
          seen.add(job.dependencies().get(1).state());
        });
    start();
    long id =
        enqueue(
                JobGraph.builder()
                    .add("scan", task("scan"))
                    .add("extract", task("extract"))
                    .add("review", PATIENT.job("review").withAnyOutcome(), "scan", "extract"))
            .id();
    awaitJobs(id, COMPLETED, FAILED, WAITING);

    db.advanceClock(ofDays(30));
    assertThat(catbird().prune(QUEUE.withFailedRetention(ofDays(1)))).isZero();
    catbird().signal(id, GO, "yes");
    awaitEnd(id, FAILED);
    assertThat(seen).containsExactly("clean", FAILED);
  }

  @Test
  void aWorkflowGoesWholeByItsFirstJobsQueueAndLeavesNoRow() {
    long id = enqueueWithEveryKindOfRow();
    runUntil(id, COMPLETED);

    db.advanceClock(ofDays(7).minusMinutes(5));
    assertThat(catbird().prune(QUEUE)).isZero();
    assertThat(catbird().prune(ELSEWHERE.queue().withRetention(Duration.ZERO))).isZero();
    db.advanceClock(ofMinutes(5));
    assertThat(catbird().prune(QUEUE)).isEqualTo(3);
    assertThat(catbird().workflowStatus(id)).isEmpty();
    assertThat(tablesWithRows()).isEmpty();
  }

  @Test
  void aFailedWorkflowIsKeptWholeUntilARetentionIsSetAndThenLeavesNoRow() {
    tasks.fail("child");
    long id = enqueueWithEveryKindOfRow();
    runUntil(id, FAILED);

    db.advanceClock(ofDays(1000));
    assertThat(catbird().prune(QUEUE)).isZero();
    assertThat(catbird().prune(QUEUE.withFailedRetention(ofDays(999)))).isEqualTo(4);
    assertThat(tablesWithRows()).isEmpty();
  }

  @Test
  void cancelledWorkflowsAreRemovedPastOneBatchAndLeaveNoRow() throws SQLException {
    Connection tx = db.begin();
    for (int i = 0; i < 120; i++) {
      long id = catbird().on(tx).enqueue(IMPATIENT, "review").id();
      catbird().on(tx).cancelWorkflow(id);
    }
    tx.commit();
    long lone = begin();
    catbird().signal(lone, GO, "unread");
    catbird().cancelWorkflow(lone);

    db.advanceClock(ofDays(7));
    assertThat(catbird().prune(QUEUE)).isEqualTo(121);
    assertThat(tablesWithRows()).isEmpty();
  }

  @Test
  void aFailedCompensationOfACancelledWorkflowIsKeptAsAnyFailedJobIs() {
    tasks.on(
        "first",
        job -> {
          job.onWorkflowFailure(task("refund"));
          job.enqueue(PATIENT, "review");
        });
    tasks.fail("refund");
    start();
    long id = begin();
    awaitJob(id);
    catbird().cancelWorkflow(id);
    long refund = awaitEnd(id, CANCELLED).jobs().get(1).id();

    db.advanceClock(ofDays(8));
    catbird().prune(QUEUE);
    assertThat(catbird().jobStatus(refund).map(JobStatus::state)).contains(FAILED);
  }

  private long enqueueWithEveryKindOfRow() {
    tasks.on(
        "first",
        job -> {
          job.step("step", () -> {});
          job.onWorkflowFailure(task("undo"));
          job.enqueue(ELSEWHERE.job("child").withOrderingKey("k"));
          job.enqueueAfter(IMPATIENT, "review");
          if (job.attempt() == 1) {
            throw new IOException("broke");
          }
        });
    long id = catbird().enqueue(task("first").withDeduplicationKey("k")).id();
    catbird().signal(id, GO, "yes");
    return id;
  }

  /** Leaves no runtime behind, which would prune too. */
  private void runUntil(long id, JobState end) {
    CatbirdRuntime runtime = start();
    awaitEnd(id, end);
    runtime.close();
  }

  /** A key's hint is not data: it goes when a runtime next serves its queue. */
  private List<String> tablesWithRows() {
    return db.query(String.class, TABLES_OF_DATA).stream()
        .filter(table -> !table.equals("cb_key_hints") && rows(table) > 0)
        .toList();
  }
}
