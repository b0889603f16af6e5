package dev.catbird.streams;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.stream.Subscription;
import dev.catbird.support.ChildJvm;
import dev.catbird.support.Sql;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** One process at a time holds a subscription, and another goes on where that one stopped. */
class TakeoverTest extends StreamFixture {
  private static final Subscription PROJECTION = ConsumerProcess.PROJECTION;

  private Projection projection;

  @BeforeEach
  void createProjection() {
    projection = Projection.create(db);
    publish(1, 6);
  }

  @Test
  void aStandbyGetsNothingUntilTheHolderShutsDown() {
    // Its claim outlasts the test, so only a handover gets the standby going.
    Subscription subscription = PROJECTION.withClaimDuration(ofHours(1));
    List<Integer> standby = new CopyOnWriteArrayList<>();
    CatbirdRuntime holder = db.start(catbird().runtime().consume(subscription, messages -> {}));
    awaitPosition(subscription, 6);
    db.start(otherProcess().runtime().consume(PROJECTION, m -> standby.addAll(numbers(m))));
    publish(7, 8);
    awaitPosition(subscription, 8);
    assertThat(cursorStatus("projection").holder()).isPresent();

    holder.close();
    publish(9, 9);
    awaitPosition(subscription, 9);
    assertThat(standby).containsExactly(9);
  }

  @Test
  void aKilledProcessIsTakenOverAtItsLastCommit() {
    startChildUntilMidBatch().kill();
    startSuccessor();

    awaitPosition(PROJECTION, 6);
    assertThat(projection.numbers(db)).isEqualTo(range(1, 6));
  }

  @Test
  @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Freezing a process takes SIGSTOP.")
  void aFrozenProcessThatWakesAfterATakeoverChangesNothing() throws Exception {
    ChildJvm child = startChildUntilMidBatch();
    child.freeze();
    startSuccessor();
    awaitPosition(PROJECTION, 6);

    child.proceed();
    child.thaw();
    child.awaitLine("closed");
    assertThat(cursorStatus("projection").position()).isEqualTo(6);
    assertThat(projection.numbers(db)).isEqualTo(range(1, 6));
  }

  @Test
  void aConsumerThatIgnoresItsTimeoutLosesTheSubscriptionAndItsWrites() {
    CountDownLatch entered = new CountDownLatch(1);
    Semaphore stuck = new Semaphore(0);
    db.start(
        otherProcess()
            .runtime()
            .consumeInTransaction(
                PROJECTION.withTimeout(ofMillis(100)).withClaimDuration(ofMillis(500)),
                (messages, tx) -> {
                  Sql.execute(tx, "LOCK " + db.schema() + ".projected");
                  projection.add(messages, tx);
                  entered.countDown();
                  stuck.acquireUninterruptibly();
                }));
    db.closeLater(() -> stuck.release(1000));
    awaitOpen(entered);
    startSuccessor();

    awaitPosition(PROJECTION, 6);
    assertThat(projection.numbers(db)).isEqualTo(range(1, 6));
  }

  private ChildJvm startChildUntilMidBatch() {
    ChildJvm child = db.closeLater(ChildJvm.start(ConsumerProcess.class, db.schema()));
    child.awaitLine("mid-batch");
    assertThat(projection.numbers(db)).containsExactly(1, 2);
    return child;
  }

  private void startSuccessor() {
    db.start(catbird().runtime().consumeInTransaction(PROJECTION, projection::add));
  }
}
