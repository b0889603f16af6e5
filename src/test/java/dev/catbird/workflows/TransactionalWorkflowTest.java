package dev.catbird.workflows;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.EnqueuedGraph;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobStatus;
import dev.catbird.job.TransactionalJobHandler;
import dev.catbird.support.Sql;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Transactional handlers in workflows, where the pool's transactions keep one snapshot. */
class TransactionalWorkflowTest extends WorkflowFixture {
  private static final int PARTS = 5;

  private Catbird strict;

  @BeforeEach
  void useRepeatableRead() {
    catbird();
    db.execute("CREATE TABLE ledger (entry text)");
    strict =
        db.newCatbird(
            db.newPool(config -> config.setTransactionIsolation("TRANSACTION_REPEATABLE_READ")));
  }

  @Test
  void overlappingHandlersCompleteTheirJoinsWithNoConflict() {
    tasks.on(
        "first",
        job -> {
          job.onWorkflowFailure(task("undo"));
          for (int i = 0; i < PARTS; i++) {
            job.enqueue(TASK, "part");
          }
          job.enqueueAfter(PATIENT, "join");
        });
    tasks.on("part", job -> job.setOutput(RESULT, "p"));
    tasks.on(
        "join", job -> seen.add(String.join("", job.dependencyOutputs(RESULT)) + job.signal(GO)));
    startInTransactions();
    List<Long> workflows = Stream.generate(this::begin).limit(10).toList();
    workflows.forEach(id -> strict.signal(id, GO, "!"));

    for (long id : workflows) {
      assertThat(awaitEnd(id, COMPLETED).jobs()).flatMap(JobStatus::errors).isEmpty();
    }
    assertThat(seen).hasSize(10).containsOnly("ppppp!");
    assertThat(rows("ledger")).isEqualTo(10 * (PARTS + 2));
  }

  @Test
  void aHandlerWhoseSnapshotPredatesItsSiblingsEndAndTheSignalStillCompletes() {
    tasks.on("slow", job -> job.enqueue(PATIENT, "review"));
    tasks.hold("slow");
    tasks.hold("quick");
    startInTransactions();
    EnqueuedGraph graph =
        enqueue(
            JobGraph.builder()
                .add("slow", task("slow"))
                .add("quick", task("quick"))
                .add("join", task("join"), "slow", "quick"));
    tasks.awaitStart("slow");
    tasks.release("quick");
    awaitJob(id(graph, "quick"));
    strict.signal(graph.id(), GO, "yes");
    catchUp();

    tasks.release("slow");
    assertThat(awaitEnd(graph.id(), COMPLETED).jobs())
        .extracting(JobStatus::attempts)
        .containsExactly(1, 1, 1, 1);
  }

  @Test
  void aFailedHandlersWritesAndJobsAreRolledBackTogether() {
    tasks.on(
        "first",
        job -> {
          job.onWorkflowFailure(task("undo"));
          job.enqueue(TASK, "ship");
        });
    tasks.on("ship", job -> job.enqueue(TASK, "notify"));
    tasks.fail("ship");
    startInTransactions();

    assertThat(awaitEnd(begin(), FAILED).jobs()).hasSize(3);
    assertThat(db.query(String.class, "SELECT entry FROM ledger"))
        .containsExactlyInAnyOrder("first", "undo");
  }

  private void startInTransactions() {
    TransactionalJobHandler<String> handler =
        (job, tx) -> {
          Sql.execute(tx, "INSERT INTO " + db.schema() + ".ledger VALUES (?)", job.payload());
          tasks.handle(job);
        };
    db.start(
        strict.runtime().handleInTransaction(TASK, handler).handleInTransaction(PATIENT, handler));
  }
}
