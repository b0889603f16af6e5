package dev.catbird.workflows;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.WAITING;
import static dev.catbird.job.SignalResult.ACCEPTED;
import static dev.catbird.job.SignalResult.ALREADY_SENT;
import static dev.catbird.job.SignalResult.TOO_LATE;
import static dev.catbird.job.SignalResult.UNKNOWN_WORKFLOW;
import static dev.catbird.job.SignalResult.WORKFLOW_ENDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.codec.Json;
import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Signal;
import dev.catbird.job.Wait.ForJob;
import dev.catbird.job.Wait.ForSignal;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SignalTest extends WorkflowFixture {
  @BeforeEach
  void noteWhatTheReviewReceives() {
    tasks.on("review", job -> seen.add(job.signalIfReceived(GO).orElse("nothing")));
  }

  @Test
  void aJobWaitsForItsOwnWorkflowsSignalFromAnyProcess() {
    start();
    long one = catbird().enqueue(PATIENT, "review").id();
    long two = catbird().enqueue(PATIENT, "review").id();

    assertThat(otherProcess().signal(one, Signal.named("unrelated", String.class), "no"))
        .isEqualTo(ACCEPTED);
    assertThat(otherProcess().signal(two, GO, "yes")).isEqualTo(ACCEPTED);
    awaitEnd(two, COMPLETED);
    assertThat(seen).containsExactly("yes");
    assertThat(status(one).waitsFor()).containsExactly(new ForSignal("go", Optional.empty()));
  }

  @Test
  void theFirstSignalIsKeptForEveryJobThatComesLater() {
    tasks.on(
        "first",
        job -> {
          job.enqueue(PATIENT, "review");
          job.enqueueAfter(IMPATIENT, "review");
        });
    long id = begin();
    assertThat(catbird().signal(id, GO, "early")).isEqualTo(ACCEPTED);
    assertThat(catbird().signal(id, GO, "second")).isEqualTo(ALREADY_SENT);

    start();
    awaitEnd(id, COMPLETED);
    assertThat(seen).containsExactly("early", "early");
  }

  @ParameterizedTest(name = "the signal commits first: {0}")
  @ValueSource(booleans = {true, false})
  void aSignalThatOverlapsItsJobsCreationReachesIt(boolean signalFirst) throws Exception {
    CountDownLatch mayCommit = new CountDownLatch(1);
    JobType<String> creator = type(QUEUE, "creator");
    db.start(
        runtime(catbird())
            .handleInTransaction(
                creator,
                (job, tx) -> {
                  job.enqueue(PATIENT, "review");
                  catbird().on(tx).complete(job);
                  seen.add("written");
                  mayCommit.await();
                }));
    long id = catbird().enqueue(creator, "").id();
    Wait.until(() -> !seen.isEmpty());
    Connection tx = db.begin();
    assertThat(catbird().on(tx).signal(id, GO, "yes")).isEqualTo(ACCEPTED);

    if (signalFirst) {
      tx.commit();
      catchUp();
      mayCommit.countDown();
    } else {
      mayCommit.countDown();
      awaitJob(id);
      catchUp();
      tx.commit();
    }
    awaitEnd(id, COMPLETED);
    assertThat(seen).containsExactly("written", "yes");
  }

  @Test
  void aSignalThatIsRolledBackWasNeverSent() throws SQLException {
    start();
    long id = catbird().enqueue(PATIENT, "review").id();
    Connection tx = db.begin();
    catbird().on(tx).signal(id, GO, "withdrawn");
    tx.rollback();

    assertThat(catbird().signal(id, GO, "meant")).isEqualTo(ACCEPTED);
    awaitEnd(id, COMPLETED);
    assertThat(seen).containsExactly("meant");
  }

  @Test
  void theSenderIsToldOfAnUnknownOrEndedWorkflowAndKeepsTheTransaction() throws SQLException {
    tasks.on("first", job -> job.enqueue(TASK, "child"));
    start();
    long id = begin();
    long child = awaitEnd(id, COMPLETED).jobs().get(1).id();
    Connection tx = db.begin();

    assertThat(catbird().on(tx).signal(404, GO, "x")).isEqualTo(UNKNOWN_WORKFLOW);
    assertThat(catbird().on(tx).signal(child, GO, "x")).isEqualTo(UNKNOWN_WORKFLOW);
    assertThat(catbird().on(tx).signal(id, GO, "x")).isEqualTo(WORKFLOW_ENDED);
    tx.commit();
    assertThat(rows("cb_signals")).isZero();
  }

  @Test
  void aDeadlineCountsFromTheEndOfTheDependenciesAndTheHandlerCanTellThatItPassed() {
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("scan", task("scan"))
                .add("review", IMPATIENT.job("review"), "scan"));
    long review = id(graph, "review");
    assertThat(status(review).waitsFor())
        .containsExactly(new ForJob(graph.id()), new ForSignal("go", Optional.empty()));
    db.advanceClock(DEADLINE.multipliedBy(2));
    tasks.hold("review");
    start();
    Instant scanned = awaitJob(graph.id()).endedAt().orElseThrow();
    catchUp();
    ForSignal wait = (ForSignal) status(review).waitsFor().get(0);
    assertThat(wait.deadline().orElseThrow())
        .isBetween(scanned.plus(DEADLINE), db.now().plus(DEADLINE));

    db.advanceClock(DEADLINE);
    assertThat(catbird().signal(graph.id(), GO, "late")).isEqualTo(TOO_LATE);
    tasks.release("review");
    awaitEnd(graph.id(), COMPLETED);
    assertThat(seen).containsExactly("nothing");
  }

  @Test
  void aSignalAcceptedInTimeCountsThoughItCommitsAfterTheDeadline() throws SQLException {
    long id = catbird().enqueue(IMPATIENT, "review").id();
    Connection tx = db.begin();
    assertThat(catbird().on(tx).signal(id, GO, "in time")).isEqualTo(ACCEPTED);
    db.advanceClock(DEADLINE);
    start();
    catchUp();

    tx.commit();
    awaitEnd(id, COMPLETED);
    assertThat(seen).containsExactly("in time");
  }

  @Test
  void aJobPastItsDeadlineNeverSeesTheSignalThatALaterJobGets() {
    tasks.on("strict", job -> job.signal(GO));
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("strict", IMPATIENT.job("strict"))
                .add("review", PATIENT.job("review")));
    db.advanceClock(DEADLINE);
    start();
    awaitJobs(graph.id(), FAILED, WAITING);

    assertThat(catbird().signal(graph.id(), GO, "late")).isEqualTo(ACCEPTED);
    catbird().retryJob(graph.id());
    JobStatus strict = awaitEnd(graph.id(), FAILED).jobs().get(0);
    assertThat(strict.errors())
        .hasSize(4)
        .allMatch(error -> error.summary().contains("was not received in time"));
    assertThat(seen).containsExactly("late");
  }

  @Test
  void aSignalWithoutAValueIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Signal.named("nudge", Void.class))
        .withMessageContaining("Use Boolean");
  }

  @Test
  void aTypeThatIsLookedUpByNameWaitsForItsSignalAndNoOtherTypeCanReadIt() {
    start();
    long id = catbird().enqueue(catbird().jobType("patient"), Json.of("\"review\"")).id();

    assertThat(status(id).state()).isEqualTo(WAITING);
    assertThat(awaitJob(catbird().enqueue(task("review")).id()).errors().get(0).summary())
        .contains("Declare it with withSignal");
  }
}
