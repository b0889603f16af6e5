package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.READY;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.job.JobStatus;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ShutdownTest extends FeatureTest {
  private final Gate gate = new Gate();
  private final Recorder events = new Recorder();

  @Test
  void aGracefulShutdownWaitsForRunningHandlersAndStartsNoOthers() {
    CatbirdRuntime runtime = start(TEXT, job -> gate.pass());
    long running = enqueueAndAwaitHandler();
    Future<Boolean> shutdown = beginShutdown(runtime);
    long late = enqueue("late");

    assertThat(shutdown).isNotDone();
    gate.open();
    assertThat(shutdown).succeedsWithin(Wait.LIMIT).isEqualTo(true);
    assertThat(status(running).state()).isEqualTo(COMPLETED);
    assertGivenBack(late);
  }

  @Test
  void aHandlerThatOutlastsTheGraceIsInterruptedAndItsJobGivenBack() {
    CatbirdRuntime runtime =
        db.start(catbird().runtime().withListener(events).handle(TEXT, job -> gate.pass()));
    long id = enqueueAndAwaitHandler();

    assertThat(runtime.shutdown(ofMillis(20))).isFalse();
    assertGivenBack(id);
    events.awaitExactly("started 1", "released 1");

    List<String> rerun = new CopyOnWriteArrayList<>();
    start(TEXT, job -> rerun.add(job.attempt() + " " + job.mayHaveRunBefore()));
    awaitEnd(id);
    assertThat(rerun).containsExactly("1 true");
  }

  @Test
  void aHandlerThatSwallowsTheInterruptCommitsAndCompletesNothing() {
    String insert = createNotes();
    CatbirdRuntime runtime =
        db.start(
            catbird()
                .runtime()
                .handleInTransaction(
                    TEXT,
                    (job, tx) -> {
                      Sql.execute(tx, insert, "half done");
                      catchThrowable(gate::pass);
                    }));
    long id = enqueueAndAwaitHandler();

    runtime.shutdownNow();
    assertGivenBack(id);
    assertThat(notes()).isEmpty();
  }

  @Test
  void aForcedShutdownDoesNotWaitForAHandlerThatIgnoresInterrupts() {
    CompletableFuture<Void> testEnded = new CompletableFuture<>();
    db.closeLater(() -> testEnded.complete(null));
    CatbirdRuntime runtime =
        start(
            TEXT,
            job -> {
              catchThrowable(gate::pass);
              testEnded.join();
            });
    long id = enqueueAndAwaitHandler();

    runtime.shutdownNow();
    assertGivenBack(id);
  }

  @Test
  void aSecondCallShortensTheGrace() {
    CatbirdRuntime runtime = start(TEXT, job -> gate.pass());
    long id = enqueueAndAwaitHandler();
    Future<Boolean> patient = beginShutdown(runtime);

    runtime.shutdownNow();
    assertThat(patient).succeedsWithin(Wait.LIMIT).isEqualTo(false);
    assertGivenBack(id);
  }

  @Test
  @Timeout(20)
  void closeUsesTheGraceThatTheRuntimeWasBuiltWith() {
    CatbirdRuntime runtime =
        db.start(
            catbird().runtime().withShutdownGrace(Duration.ZERO).handle(TEXT, job -> gate.pass()));
    long id = enqueueAndAwaitHandler();
    runtime.close();
    assertGivenBack(id);
  }

  @Test
  void closingCatbirdStopsItsRuntimesAndLeavesThePoolOpenAndUnused() {
    AtomicReference<Thread> handlerThread = new AtomicReference<>();
    Catbird closing = otherProcess();
    closing.runtime().handle(TEXT, job -> handlerThread.set(Thread.currentThread())).start();
    awaitEnd(enqueue("x"));

    closing.close();
    Wait.until(() -> !handlerThread.get().isAlive());
    Wait.until(() -> db.pool().getHikariPoolMXBean().getActiveConnections() == 0);
    assertThat(db.queryLong("SELECT count(*) FROM cb_workers")).isZero();
    assertThat(db.pool().isClosed()).isFalse();
    assertThatIllegalStateException()
        .isThrownBy(closing.runtime().handle(TEXT, job -> {})::start)
        .withMessageContaining("closed");
  }

  private long enqueueAndAwaitHandler() {
    long id = enqueue("x");
    gate.awaitArrivals(1);
    return id;
  }

  private static Future<Boolean> beginShutdown(CatbirdRuntime runtime) {
    FutureTask<Boolean> shutdown = new FutureTask<>(() -> runtime.shutdown(ofHours(1)));
    Thread thread = new Thread(shutdown);
    thread.start();
    Wait.until(() -> thread.getState() == Thread.State.WAITING);
    return shutdown;
  }

  private void assertGivenBack(long id) {
    assertThat(status(id))
        .extracting(JobStatus::state, JobStatus::attempts, JobStatus::errors)
        .containsExactly(READY, 0, List.of());
  }
}
