package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.JobState;
import dev.catbird.job.TransactionalJobHandler;
import dev.catbird.support.ChildJvm;
import dev.catbird.support.TestDatabase;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process that stops for longer than its claims last, and then goes on. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Freezing a process takes SIGSTOP.")
class FrozenProcessTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final Recorder successor = new Recorder();
  private final CountDownLatch successorMayEnd = new CountDownLatch(1);
  private Catbird catbird;
  private Ledger ledger;

  @BeforeEach
  void createLedger() {
    catbird = db.catbird();
    ledger = Ledger.create(db);
  }

  @Test
  void processThatWakesAfterATakeoverHasItsWritesRolledBack() throws Exception {
    long id = catbird.enqueue(WorkerProcess.WRITES.job()).id();
    ChildJvm child = WorkerProcess.start(db, List.of(id));
    child.freeze();
    startSuccessor();
    successor.awaitStarted(1);

    child.proceed();
    child.thaw();
    WorkerProcess.awaitClaimLost(child, id);

    assertThat(Jobs.status(catbird, id).state()).isEqualTo(JobState.RUNNING);
    successorMayEnd.countDown();
    Jobs.awaitUntroubled(catbird, List.of(id));
    assertThat(ledger.entries(db)).containsExactly("successor");
  }

  @ParameterizedTest(name = "its transaction commits: {0}")
  @ValueSource(booleans = {true, false})
  void jobCompletedInAnOpenTransactionWaitsWhileTheOthersAreTakenOver(boolean commits)
      throws Exception {
    long completed = catbird.enqueue(WorkerProcess.COMPLETES.job()).id();
    long other = catbird.enqueue(WorkerProcess.WAITS.job()).id();
    ChildJvm child = WorkerProcess.start(db, List.of(completed, other));
    child.freeze();
    successorMayEnd.countDown();
    startSuccessor();

    Jobs.awaitUntroubled(catbird, List.of(other));
    Leases.awaitTakeoverRound(db);
    assertThat(Jobs.status(catbird, completed).state()).isEqualTo(JobState.RUNNING);
    assertThat(successor.startedIds()).containsExactly(other);

    if (commits) {
      child.proceed();
      child.thaw();
    } else {
      child.kill();
    }
    Jobs.awaitUntroubled(catbird, List.of(completed));
    assertThat(ledger.entries(db)).containsExactly(commits ? WorkerProcess.ENTRY : "successor");
  }

  private void startSuccessor() {
    TransactionalJobHandler<Void> write =
        (job, tx) -> {
          ledger.write(tx, "successor");
          successorMayEnd.await();
        };
    db.start(
        catbird
            .runtime()
            .withListener(successor)
            .handle(WorkerProcess.WAITS, job -> {})
            .handleInTransaction(WorkerProcess.WRITES, write)
            .handleInTransaction(WorkerProcess.COMPLETES, write));
  }
}
