package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a handler does wrong stays with its own attempt. */
class HandlerFaultTest {
  private static final Queue ONE_THREAD = Queue.named("work").withConcurrency(1);
  private static final JobType<Void> FAULTY = ONE_THREAD.jobType("faulty").withMaxAttempts(1);
  private static final JobType<Void> NEXT = ONE_THREAD.jobType("next");

  private static final int CONCURRENCY = 5;
  private static final int STUCK_THREADS_ALLOWED = 10;
  private static final Queue WIDE = Queue.named("wide").withConcurrency(CONCURRENCY);
  private static final JobType<Void> HANGS =
      WIDE.jobType("hangs").withMaxAttempts(1).withTimeout(Duration.ofMillis(200));
  private static final JobType<Integer> MEETS =
      WIDE.jobType("meets", Integer.class).withMaxAttempts(1);

  private static final String REFUSE_COMPLETION =
      "ALTER TABLE cb_job_results ADD CONSTRAINT refused"
          + " CHECK (%d <> ALL (cb_members(id, packed)) OR state <> 'COMPLETED')";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  private final AtomicInteger meeting = new AtomicInteger();
  private final AtomicInteger mostAtOnce = new AtomicInteger();

  static Stream<Error> errors() {
    return Stream.of(new OutOfMemoryError(), new StackOverflowError(), new NoClassDefFoundError());
  }

  @ParameterizedTest
  @MethodSource("errors")
  void errorFailsOnlyItsAttempt(Error error) {
    JobStatus ended =
        runFaultyThenAnother(
            job -> {
              throw error;
            });

    assertThat(ended.state()).isEqualTo(JobState.FAILED);
    assertThat(ended.errors().get(0).summary()).isEqualTo(error.getClass().getName());
  }

  @Test
  void interruptLeftByAHandlerDoesNotReachTheNext() {
    // So many that the thread goes from one straight to the next, with no wait to clear it.
    List<Long> ids = Jobs.enqueue(db.catbird(), FAULTY, 200);
    JobHandler<Void> handler =
        job -> {
          assertThat(Thread.currentThread().isInterrupted()).isFalse();
          Thread.currentThread().interrupt();
        };

    db.start(db.catbird().runtime().handle(FAULTY, handler));

    Jobs.awaitUntroubled(db.catbird(), ids);
  }

  @Test
  void errorTextWithANulIsRecorded() {
    assertThat(recordedError("before\0after")).contains("before", "after");
  }

  @Test
  void hugeErrorTextIsCutAndKeepsItsStackTrace() {
    assertThat(recordedError("start" + "x".repeat(10 << 20)))
        .hasSizeLessThanOrEqualTo(8192)
        .contains("startxxx", "at " + getClass().getName());
  }

  @Test
  void completionThatTheDatabaseRefusesDoesNotHoldUpItsGroup() {
    Catbird catbird = db.catbird();
    JobType<Void> type = Queue.named("bulk").jobType("bulk").withMaxAttempts(1);
    // So many that they end faster than they can be written one by one.
    List<Long> ids = Jobs.enqueue(catbird, type, 2000);
    long refused = ids.get(1500);
    db.execute(REFUSE_COMPLETION.formatted(refused));
    Recorder recorder = new Recorder();

    db.start(catbird.runtime().withListener(recorder).handle(type, job -> {}));

    recorder.awaitCompleted(ids.size() - 1);
    assertThat(Jobs.awaitFailed(catbird, refused).errors().get(0).summary()).contains("refused");
    assertThat(recorder.started).hasSameSizeAs(ids);
  }

  @Test
  void hungHandlersTimeOutAndCostNoCapacityUpToTheAllowance() {
    CompletableFuture<Void> unstuck = new CompletableFuture<>();
    db.closeLater(() -> unstuck.complete(null));
    // join ignores interrupts.
    db.start(db.catbird().runtime().handle(HANGS, job -> unstuck.join()).handle(MEETS, this::meet));

    hang(STUCK_THREADS_ALLOWED);
    assertHandlersAtOnce(CONCURRENCY);

    hang(2);
    assertHandlersAtOnce(CONCURRENCY - 2);

    unstuck.complete(null);
    assertHandlersAtOnce(CONCURRENCY);
  }

  private void hang(int handlers) {
    for (long id : Jobs.enqueue(db.catbird(), HANGS, handlers)) {
      assertThat(Jobs.awaitFailed(db.catbird(), id).errors().get(0).summary())
          .contains("HandlerTimeoutException");
    }
  }

  private void assertHandlersAtOnce(int expected) {
    mostAtOnce.set(0);
    List<NewJob<Integer>> jobs = Collections.nCopies(2 * CONCURRENCY, MEETS.job(expected));
    Jobs.awaitUntroubled(db.catbird(), Jobs.ids(db.catbird().enqueueAll(jobs)));
    assertThat(mostAtOnce).hasValue(expected);
  }

  /** Waits for the expected company, and lingers so that any more would be seen. */
  private void meet(Job<Integer> job) throws InterruptedException {
    mostAtOnce.accumulateAndGet(meeting.incrementAndGet(), Math::max);
    Wait.until(() -> mostAtOnce.get() >= job.payload());
    Thread.sleep(50);
    meeting.decrementAndGet();
  }

  private String recordedError(String message) {
    JobStatus ended =
        runFaultyThenAnother(
            job -> {
              throw new IOException(message);
            });
    return ended.errors().get(0).text();
  }

  /**
   * Requires that the next job on the same thread is unharmed, and answers with the first's end.
   */
  private JobStatus runFaultyThenAnother(JobHandler<Void> handler) {
    Catbird catbird = db.catbird();
    long faulty = catbird.enqueue(FAULTY.job()).id();
    List<Long> next = Jobs.enqueue(catbird, NEXT, 1);
    // sleep throws on an interrupted thread.
    db.start(catbird.runtime().handle(FAULTY, handler).handle(NEXT, job -> Thread.sleep(1)));
    Jobs.awaitUntroubled(catbird, next);
    return catbird.awaitJob(faulty, Wait.LIMIT);
  }
}
