package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.relay.Relay;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real server that goes away under a runtime, with a job that ends meanwhile. */
class ServerRestartTest {
  private static final JobType<Void> HELD = Leases.QUEUE.jobType("held");
  private static final JobType<Void> QUICK = Leases.QUEUE.jobType("quick");
  private static final JobType<Void> FORGOTTEN =
      Queue.named("forgotten")
          .withClaimDuration(Leases.CLAIM)
          .withRetention(Duration.ZERO)
          .jobType("forgotten");

  @RegisterExtension static final RestartableServer SERVER = new RestartableServer();

  @RegisterExtension final TestDatabase db = new TestDatabase(SERVER.jdbcUrl());

  private final Recorder recorder = new Recorder();
  private final CountDownLatch heldMayEnd = new CountDownLatch(1);
  private WakeUpProbe probe;
  private long held;

  @BeforeEach
  void startRuntime() {
    held = db.catbird().enqueue(HELD.job()).id();
    // The pool gives up quickly, so that the loops meet many errors in a short time.
    probe = new WakeUpProbe(db.newPool(config -> config.setConnectionTimeout(250)));
    db.start(
        db.newCatbird(probe.dataSource())
            .runtime()
            .withListener(recorder)
            .handle(HELD, job -> heldMayEnd.await())
            .handle(QUICK, job -> {})
            .handle(FORGOTTEN, job -> {}));
    recorder.awaitStarted(1);
  }

  @Test
  void everyLoopResumesAfterARestart() throws Exception {
    SERVER.stop();
    endJobAndAwaitManyErrors();
    SERVER.start();

    assertEveryLoopResumed();
  }

  @Test
  void everyLoopResumesAfterAFailoverThatWasReadOnlyForAWhile() throws Exception {
    SERVER.stop();
    SERVER.startAsStandby();
    Wait.until(() -> recorder.errors.stream().anyMatch(e -> e.toString().contains("25006")));
    endJobAndAwaitManyErrors();
    SERVER.promote();

    assertEveryLoopResumed();
  }

  @Test
  void relayConsumersWorkflowsAndSchedulesResumeAfterARestartAndAFailover() throws Exception {
    Tour tour = new Tour(db);
    DataSource pool = db.newPool(config -> config.setConnectionTimeout(250));
    tour.install(db.pool());
    Relay relay = tour.startRelay(pool);
    CatbirdRuntime runtime = tour.startRuntime(pool);

    SERVER.stop();
    Wait.until(() -> !relay.health().isHealthy() && !runtime.health().isHealthy());
    SERVER.startAsStandby();
    Wait.until(() -> recorder.errors.stream().anyMatch(e -> e.toString().contains("25006")));
    SERVER.promote();

    tour.use(db.newPool(config -> {}));
    Wait.until(() -> relay.health().isHealthy() && runtime.health().isHealthy());
  }

  private void endJobAndAwaitManyErrors() {
    recorder.errors.clear();
    heldMayEnd.countDown();
    Wait.until(() -> recorder.errors.size() >= 20);
  }

  private void assertEveryLoopResumed() {
    // The test's own pool has only dead connections.
    Catbird catbird = db.newCatbird(db.newPool(config -> {}));
    Jobs.awaitUntroubled(catbird, List.of(held));
    long forgotten = catbird.enqueue(FORGOTTEN.job()).id();
    Wait.until(() -> catbird.jobStatus(forgotten).isEmpty());
    Leases.outlive(db);
    // Too far ahead for a wake-up, so only polling finds it.
    Jobs.awaitCompleted(
        catbird, catbird.enqueue(QUICK.job().withDelay(Duration.ofMillis(1100))).id());

    assertThat(recorder.startedIds()).containsOnlyOnce(held);
    assertThat(db.logs().events()).hasSizeBetween(1, 5);
    probe.awaitWakeUp(catbird, QUICK);
  }
}
