package dev.catbird.features;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.READY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.catbird.Catbird;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobGraph;
import dev.catbird.job.Jobs;
import dev.catbird.job.Puller;
import dev.catbird.stream.Cursor;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CurrentTransactionTest extends FeatureTest {
  private final ThreadLocal<Connection> current = new ThreadLocal<>();
  private Catbird joining;

  @BeforeEach
  void build() {
    joining = migrated(builder().withCurrentTransaction(() -> Optional.ofNullable(current.get())));
  }

  @Test
  void writesCommitAndRollBackWithTheCurrentTransaction() throws SQLException {
    Connection tx = begin();
    joining.enqueueAll(numberedJobs(2000));
    joining.publish("undone", 1);
    tx.rollback();
    long kept = joining.enqueue(TEXT, "kept").id();

    assertThat(joining.jobStatus(kept)).isPresent();
    assertThat(storedRows()).isZero();
    tx.commit();
    assertThat(db.query(Long.class, "SELECT id FROM cb_messages")).containsExactly(kept);
  }

  @Test
  void outsideATransactionEachCallCommitsAndHasItsConsequencesAtOnce() {
    JobGraph graph =
        JobGraph.builder().add("a", TEXT.job("a")).add("b", TEXT.job("b"), "a").build();
    long first = joining.enqueueGraph(graph).id();

    joining.cancelJob(first);

    assertThat(catbird().workflowStatus(first).orElseThrow().jobs())
        .hasSize(2)
        .allMatch(job -> job.state() == CANCELLED);
  }

  @Test
  void viewsThatWereMadeEarlierJoinAtEachCall() throws SQLException {
    long id = enqueue("x");
    catbird().publish("news", 1);
    Puller<String> puller = joining.pull(TEXT);
    Jobs jobs = joining.jobs(JobFilter.all());
    Cursor cursor = joining.cursor("reader");

    Connection tx = begin();
    assertThat(puller.pop(1)).hasSize(1);
    tx.rollback();
    assertThat(jobs.cancel()).isOne();
    Wait.until(() -> !cursor.read(1).messages().isEmpty());
    assertThat(cursor.acknowledge(1)).isTrue();
    tx.rollback();

    assertThat(status(id).state()).isEqualTo(READY);
    assertThat(catbird().cursors()).isEmpty();
  }

  @Test
  void aHandlerCompletesItsJobInTheCurrentTransaction() {
    db.start(
        joining
            .runtime()
            .handle(
                TEXT,
                job -> {
                  try (Connection tx = begin()) {
                    joining.complete(job);
                    if (job.attempt() == 2) {
                      tx.commit();
                    }
                  } finally {
                    current.remove();
                  }
                }));

    assertThat(awaitEnd(enqueue("x")))
        .returns(COMPLETED, status -> status.state())
        .returns(2, status -> status.attempts());
  }

  @Test
  void runtimesAndWaitsSeePastTheSnapshotOfTheCurrentTransaction() throws SQLException {
    begin().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    assertThat(joining.queues()).isEmpty();
    long id = enqueue("x");
    catbird().publish("news", 1);

    db.start(joining.runtime().handle(TEXT, job -> {}));

    assertThat(joining.awaitJob(id, Wait.LIMIT).state()).isEqualTo(COMPLETED);
    assertThat(joining.awaitWorkflow(id, Wait.LIMIT).state()).isEqualTo(COMPLETED);
    assertThat(joining.readAfter(0, 1, Wait.LIMIT).messages()).hasSize(1);
    assertThat(joining.jobStatus(id)).isEmpty();
  }

  @Test
  void aPauseThatWaitsIsCommittedAtOnce() throws SQLException {
    begin();
    joining.pause(QUEUE, Duration.ZERO);
    assertThat(catbird().queueStatus(QUEUE).isPaused()).isTrue();
  }

  @Test
  void waitingForAJobOfTheCurrentTransactionIsRefused() throws SQLException {
    begin();
    long id = joining.enqueue(TEXT, "x").id();

    assertThatIllegalStateException()
        .isThrownBy(() -> joining.awaitJob(id, Wait.LIMIT))
        .withMessageContaining("Wait for it after the commit");
    assertThatIllegalStateException().isThrownBy(() -> joining.awaitWorkflow(id, Wait.LIMIT));
  }

  private Connection begin() throws SQLException {
    current.set(db.begin());
    return current.get();
  }
}
