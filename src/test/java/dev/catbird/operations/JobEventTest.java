package dev.catbird.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.codec.Json;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobEvent;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Progress;
import dev.catbird.job.Queue;
import dev.catbird.stream.Message;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class JobEventTest extends PullFixture {
  private static final Queue LOUD = Queue.named("eu.mail *").withEvents();
  private static final JobType<String> SEND =
      LOUD.jobType("send", String.class).withBackoff(Backoff.fixed(Duration.ZERO));

  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final AtomicBoolean entered = new AtomicBoolean();

  @Test
  void anotherProcessSeesAHandlersWholeStory() {
    db.start(
        catbird()
            .runtime()
            .handle(
                SEND,
                job -> {
                  if (job.attempt() == 1) {
                    throw new IOException("busy");
                  }
                  job.reportProgress(0.5, "half");
                  Wait.until(() -> events().size() == 4);
                  job.setOutput(SEND.output(Integer.class), 250);
                }));
    long id = enqueue(SEND.job("hello"));
    catbird().awaitJob(id, Wait.LIMIT);

    List<JobEvent> events = events();

    assertThat(events)
        .extracting(JobEvent::kind, JobEvent::attempt)
        .containsExactly(
            tuple("started", 1),
            tuple("retrying", 1),
            tuple("started", 2),
            tuple("progress", 2),
            tuple("completed", 2));
    assertThat(events).extracting(JobEvent::id).containsOnly(id);
    assertThat(events.get(1).error()).startsWith("java.io.IOException: busy");
    assertThat(events.get(3).progress()).isEqualTo(new Progress(0.5, "half"));
    assertThat(events.get(4).output()).isEqualTo(Json.of("250"));
  }

  @Test
  void jobsThatStartDuringOneWriteShareTheNextAndNoneRunsBeforeItsEvent() throws SQLException {
    int jobs = 20;
    catbird().enqueueAll(Collections.nCopies(jobs, SEND.job("together")));
    Connection tx = holdUpEvents();
    CountDownLatch handled = new CountDownLatch(jobs);
    db.start(
        catbird()
            .runtime()
            .queue(LOUD.withConcurrency(jobs))
            .withThreadFactory(this::newThread)
            .handle(SEND, job -> handled.countDown()));

    // All but the one that writes.
    Wait.until(
        () ->
            threads.stream().filter(t -> t.getState() == Thread.State.WAITING).count() >= jobs - 1);
    assertThat(handled.getCount()).isEqualTo(jobs);
    tx.rollback();

    Wait.until(() -> events().size() == 2 * jobs);
    assertThat(events().get(0).kind()).isEqualTo("started");
    assertThat(
            db.queryLong(
                "SELECT count(DISTINCT xmin::text) FROM cb_messages WHERE topic LIKE '%.started'"))
        .isLessThan(jobs / 2);
  }

  @Test
  void aJobThatIsCancelledWhileItsStartIsWrittenDoesNotEnterItsHandler() throws SQLException {
    long id = enqueue(SEND.job("unwanted"));
    Connection tx = holdUpEvents();
    db.start(
        catbird()
            .runtime()
            .withThreadFactory(this::newThread)
            .handle(SEND, job -> entered.set(true)));
    awaitHeldUpEvent();

    catbird().cancelJob(id);
    Wait.until(() -> threads.stream().anyMatch(Thread::isInterrupted));
    tx.rollback();

    assertThat(catbird().awaitJob(id, Wait.LIMIT).state()).isEqualTo(JobState.CANCELLED);
    assertThat(entered).isFalse();
  }

  @Test
  void theTimeoutDoesNotCountTheWaitForTheStartToBeWritten() throws SQLException {
    Duration timeout = Duration.ofMillis(200);
    JobType<Void> held = LOUD.jobType("held").withTimeout(timeout).withMaxAttempts(1);
    JobType<Void> clock =
        Queue.named("clock").jobType("clock").withTimeout(timeout).withMaxAttempts(1);
    long id = enqueue(held.job());
    Connection tx = holdUpEvents();
    db.start(
        catbird()
            .runtime()
            .withThreadFactory(this::newThread)
            .handle(clock, job -> new CountDownLatch(1).await())
            .handle(
                held,
                job -> {
                  entered.set(true);
                  new CountDownLatch(1).await();
                }));
    awaitHeldUpEvent();
    List<Thread> waiting = List.copyOf(threads);

    catbird().awaitJob(enqueue(clock.job()), Wait.LIMIT);
    assertThat(waiting).isNotEmpty().noneMatch(Thread::isInterrupted);
    tx.rollback();

    assertThat(catbird().awaitJob(id, Wait.LIMIT).state()).isEqualTo(JobState.FAILED);
    assertThat(entered).isTrue();
  }

  @Test
  void onlyAQueueThatAsksPublishesAndPulledJobsDoToo() {
    completed(TEXT.job("quiet"));
    long id = failed(SEND.job("loud"));
    assertThat(catbird().readAfter(0, 10).messages())
        .extracting(Message::topic, message -> message.key().orElseThrow())
        .containsExactly(
            tuple("catbird.job.eu_mail__.started", "" + id),
            tuple("catbird.job.eu_mail__.failed", "" + id));
    assertThat(events().get(1).error()).contains("broken");
  }

  @Test
  void aCompletionThatRollsBackPublishesNothing() throws SQLException {
    Job<String> job = running(SEND.job("undone"));
    Connection tx = db.begin();
    catbird().on(tx).pull(SEND).complete(job);
    tx.rollback();
    assertThat(events()).extracting(JobEvent::kind).containsExactly("started");
  }

  private Connection holdUpEvents() throws SQLException {
    Connection tx = db.begin();
    Sql.execute(tx, "LOCK TABLE " + db.schema() + ".cb_unpositioned IN SHARE MODE");
    return tx;
  }

  private void awaitHeldUpEvent() {
    String waiters = "SELECT count(*) FROM pg_locks WHERE relation = ?::regclass AND NOT granted";
    Wait.until(() -> db.queryLong(waiters, db.schema() + ".cb_unpositioned") > 0);
  }

  private Thread newThread(Runnable work) {
    Thread thread = new Thread(work);
    threads.add(thread);
    return thread;
  }

  private List<JobEvent> events() {
    return catbird().readAfter(0, 100, JobEvent.pattern(LOUD)).messages().stream()
        .map(message -> message.payload(JobEvent.class))
        .toList();
  }
}
