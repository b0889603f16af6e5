package dev.catbird.workflows;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.EXPIRED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobGraph;
import dev.catbird.job.NewJob;
import dev.catbird.job.Wait.ForFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CompensationTest extends WorkflowFixture {
  @BeforeEach
  void registerThreeCompensationsBeforeShipping() {
    tasks.on(
        "first",
        job -> {
          job.onWorkflowFailure(task("undo 1"));
          job.enqueue(TASK, "second");
        });
    tasks.on(
        "second",
        job -> {
          job.onWorkflowFailure(ELSEWHERE.job("undo 2"));
          job.onWorkflowFailure(task("undo 3"));
          job.enqueueAfter(TASK, "ship");
        });
  }

  @Test
  void compensationsRunOneAtATimeLastFirstAndThenNothingCanBeRetried() {
    tasks.fail("ship");
    tasks.hold("undo 3");
    start();
    long id = begin();
    awaitJobs(id, COMPLETED, WAITING, COMPLETED, WAITING, RUNNING, FAILED);
    long ship = jobs(id).get(5).id();
    assertThat(state(id)).isEqualTo(RUNNING);
    assertThat(catbird().retryJob(ship)).isFalse();
    assertThat(catbird().cancelWorkflow(id)).isFalse();

    tasks.release("undo 3");
    awaitEnd(id, FAILED);
    assertThat(tasks.started())
        .containsExactly("first", "second", "ship", "undo 3", "undo 2", "undo 1");
    assertThat(catbird().retryJob(ship)).isFalse();
  }

  @Test
  void aCompletedWorkflowDropsItsCompensations() {
    long id = beginAndHoldShipping();
    long undo = lastButOneCompensation();
    assertThat(status(undo).waitsFor()).containsExactly(new ForFailure(id));

    tasks.release("ship");
    assertThat(awaitEnd(id, COMPLETED).jobs()).hasSize(3);
    assertThat(catbird().jobStatus(undo)).isEmpty();
    assertThat(rows("cb_messages")).isEqualTo(3);
  }

  @Test
  void aCancelledWorkflowIsCompensated() {
    long id = beginAndHoldShipping();
    catbird().cancelWorkflow(id);

    awaitEnd(id, CANCELLED);
    assertThat(tasks.started()).endsWith("ship", "undo 3", "undo 2", "undo 1");
  }

  @Test
  void anExpiredJobEndsItsDependentsAndItsWorkflowIsCompensated() {
    tasks.on(
        "second",
        job -> {
          job.enqueue(PATIENT.job("review").withTimeToLive(ofHours(1)));
          job.enqueueAfter(TASK, "ship");
        });
    start();
    long id = begin();
    awaitJobs(id, COMPLETED, COMPLETED, WAITING, WAITING);
    db.advanceClock(ofHours(1));

    assertThat(awaitEnd(id, EXPIRED).jobs().get(4).errors().get(0).text()).contains("EXPIRED");
    assertThat(tasks.started()).containsExactly("first", "second", "undo 1");
  }

  @Test
  void aCompensationDoesNotExpireBeforeItIsNeeded() {
    tasks.on(
        "first",
        job -> {
          job.onWorkflowFailure(TASK.withTimeToLive(ofHours(1)).job("undo"));
          job.enqueue(PATIENT, "review");
        });
    start();
    long id = begin();
    awaitJob(id);
    long witness = catbird().enqueue(PATIENT.job("witness").withTimeToLive(ofHours(1))).id();
    db.advanceClock(ofHours(2));
    awaitJob(witness);

    catbird().cancelWorkflow(id);
    awaitEnd(id, CANCELLED);
    assertThat(tasks.started()).containsExactly("first", "undo");
  }

  @Test
  void compensationsWaitForBranchesThatAreStillRunningAndIncludeTheirs() {
    tasks.on("branch", job -> job.onWorkflowFailure(task("undo branch")));
    tasks.hold("branch");
    tasks.fail("ship");
    start();
    long id =
        enqueue(JobGraph.builder().add("first", task("first")).add("branch", task("branch"))).id();
    awaitJobs(id, COMPLETED, RUNNING, COMPLETED, FAILED);
    catchUp();

    tasks.release("branch");
    awaitEnd(id, FAILED);
    assertThat(tasks.started()).endsWith("probe", "undo branch", "undo 3", "undo 2", "undo 1");
  }

  @Test
  void aFailedCompensationStopsNoOtherAndCanBeRetried() {
    tasks.fail("ship");
    tasks.fail("undo 2");
    start();
    long id = begin();
    long undo = awaitEnd(id, FAILED).jobs().get(3).id();

    tasks.mend("undo 2");
    assertThat(catbird().retryJob(undo)).isTrue();
    awaitEnd(id, FAILED);
    assertThat(tasks.started()).endsWith("ship", "undo 3", "undo 2", "undo 1", "undo 2");
    assertThat(status(undo).state()).isEqualTo(COMPLETED);
  }

  @Test
  void cancellingOneCompensationKeepsTheOthersInTurn() {
    tasks.fail("ship");
    tasks.hold("undo 3");
    start();
    long id = begin();
    tasks.awaitStart("undo 3");

    catbird().cancelJob(jobs(id).get(3).id());
    catchUp();
    assertThat(jobs(id).get(1).state()).as("undo 1, while undo 3 runs").isEqualTo(WAITING);
  }

  @Test
  void aCompensationThatIsCancelledAndRetriedWaitsForTheFailureAgain() {
    long id = beginAndHoldShipping();
    long undo = lastButOneCompensation();
    catbird().cancelJob(undo);
    catbird().retryJob(undo);

    tasks.release("ship");
    awaitEnd(id, COMPLETED);
    assertThat(tasks.started()).containsExactly("first", "second", "ship");
  }

  @Test
  void aCancelledCompensationGoesWithItsWorkflow() {
    long id = beginAndHoldShipping();
    long undo = lastButOneCompensation();
    catbird().cancelJob(undo);
    tasks.release("ship");
    awaitEnd(id, COMPLETED);

    catbird().jobs(JobFilter.all().withState(COMPLETED)).purge();

    assertThat(catbird().jobStatus(undo)).isEmpty();
    assertThat(rows("cb_messages")).isZero();
  }

  @Test
  void cancellingAndRetryingEverythingKeepsTheCompensations() {
    tasks.on(
        "first",
        job -> {
          job.onWorkflowFailure(task("undo"));
          job.enqueue(PATIENT, "ship");
        });
    tasks.fail("ship");
    start();
    long id = begin();
    awaitJobs(id, COMPLETED, WAITING);
    catbird().jobs(JobFilter.all()).cancel();
    awaitEnd(id, CANCELLED);

    assertThat(catbird().jobs(JobFilter.all()).retry()).isEqualTo(2);

    catbird().signal(id, GO, "go");
    awaitEnd(id, FAILED);
    assertThat(tasks.started()).containsExactly("first", "ship", "undo");
  }

  @Test
  void aCompensationsOwnCompensationIsNotLeftWaiting() {
    tasks.fail("ship");
    tasks.on("undo 1", job -> job.onWorkflowFailure(task("redo")));
    start();

    awaitEnd(begin(), FAILED);
    assertThat(rows("cb_jobs")).isZero();
  }

  @Test
  void aCancellationThatCommitsAfterTheFailureCancelsNoCompensation() throws SQLException {
    tasks.fail("ship");
    tasks.hold("ship");
    CatbirdRuntime withoutUndo2 = db.start(catbird().runtime().handle(TASK, tasks));
    long id = begin();
    tasks.awaitStart("ship");
    Connection tx = db.begin();
    assertThat(catbird().on(tx).cancelWorkflow(id)).isTrue();
    tasks.release("ship");
    awaitJobs(id, COMPLETED, WAITING, COMPLETED, READY, COMPLETED, FAILED);
    withoutUndo2.close();
    // Stands for a resolver that is busy elsewhere, so that the claim comes first.
    db.execute("SELECT pg_advisory_lock('cb_news'::regclass::oid::int, 0)");
    tx.commit();

    start();
    assertThat(awaitJob(jobs(id).get(3).id()).state()).isEqualTo(COMPLETED);
  }

  @Test
  void aCompensationWithAKeyOrDelayIsRefused() {
    NewJob<String> undo = task("undo");
    List<NewJob<String>> refused =
        List.of(
            undo.withOrderingKey("k"),
            undo.withDeduplicationKey("k"),
            undo.withDelay(ofHours(1)),
            undo.withDueAt(Instant.EPOCH));
    tasks.on(
        "first",
        job -> refused.forEach(bad -> seen.add(catchThrowable(() -> job.onWorkflowFailure(bad)))));
    start();

    awaitEnd(begin(), COMPLETED);
    assertThat(seen).hasSize(4).hasOnlyElementsOfType(IllegalArgumentException.class);
  }

  private long beginAndHoldShipping() {
    tasks.hold("ship");
    start();
    long id = begin();
    tasks.awaitStart("ship");
    return id;
  }

  /** A workflow's status does not list it until it is needed. */
  private long lastButOneCompensation() {
    return db.queryLong("SELECT id FROM cb_jobs WHERE type = ?", ELSEWHERE.name());
  }
}
