package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.SCHEDULED;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Backoff;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import dev.catbird.support.TcpProxy;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the flow control tests share. */
abstract class FlowFixture {
  /** With claims that outlast any move of the clock. */
  static final Queue QUEUE = Queue.named("work").withClaimDuration(ofDays(30));

  static final JobType<String> TEXT = text(QUEUE);

  private static final JobType<Void> PROBE =
      Queue.named("probe").withClaimDuration(ofDays(30)).jobType("probe");

  @RegisterExtension final TestDatabase db = new TestDatabase();

  /** The payloads that {@link #record} has seen, in order. */
  final List<String> ran = new CopyOnWriteArrayList<>();

  final Turnstile turnstile = new Turnstile();

  static JobType<String> text(Queue queue) {
    return queue.jobType("text", String.class).withBackoff(Backoff.fixed(Duration.ZERO));
  }

  Catbird catbird() {
    return db.catbird();
  }

  void record(Job<String> job) {
    ran.add(job.payload());
  }

  /** A runtime that shares only the database with the others. */
  RuntimeBuilder process() {
    catbird();
    return db.newCatbird(db.pool()).runtime().handle(PROBE, job -> {});
  }

  CatbirdRuntime start(JobType<String> type, JobHandler<String> handler) {
    return db.start(process().handle(type, handler));
  }

  List<CatbirdRuntime> startThree(JobType<String> type, JobHandler<String> handler) {
    return Stream.generate(() -> start(type, handler)).limit(3).toList();
  }

  /**
   * Has a runtime claim the one due job of this type, and cuts it off from the database for as long
   * as {@code meanwhile} runs.
   */
  void loseProcess(JobType<String> type, Runnable meanwhile) {
    loseProcess(type, () -> {}, meanwhile);
  }

  void loseProcess(JobType<String> type, Runnable beforeTheCut, Runnable meanwhile) {
    catbird();
    Turnstile held = new Turnstile();
    TcpProxy proxy = db.closeLater(new TcpProxy());
    Catbird doomed = db.newCatbird(db.newPool(config -> config.setJdbcUrl(proxy.jdbcUrl())));
    db.start(doomed.runtime().handle(type, held::hold));
    held.awaitInside(1);
    beforeTheCut.run();
    proxy.cut();
    try {
      meanwhile.run();
    } finally {
      proxy.restore();
    }
  }

  long enqueue(NewJob<?> job) {
    return catbird().enqueue(job).id();
  }

  List<Long> enqueue(int count, IntFunction<NewJob<String>> job) {
    return catbird().enqueueAll(IntStream.range(0, count).mapToObj(job).toList()).stream()
        .map(Enqueued::id)
        .toList();
  }

  JobStatus status(long id) {
    return catbird().jobStatus(id).orElseThrow();
  }

  JobStatus awaitEnd(long id, JobState expected) {
    JobStatus status = catbird().awaitJob(id, Wait.LIMIT);
    assertThat(status.state())
        .as("job %d, with errors %s", id, status.errors())
        .isEqualTo(expected);
    return status;
  }

  void awaitCompleted(List<Long> ids) {
    ids.forEach(id -> awaitEnd(id, COMPLETED));
  }

  JobStatus awaitScheduled(long id) {
    Wait.until(() -> status(id).state() == SCHEDULED);
    return status(id);
  }

  /**
   * Runs jobs through another queue, by when one that was wrongly free to start has been claimed.
   */
  void giveRuntimesATurn() {
    for (int i = 0; i < 3; i++) {
      awaitEnd(enqueue(PROBE.job()), COMPLETED);
    }
  }

  long claimed() {
    return db.queryLong("SELECT count(*) FROM cb_jobs WHERE token IS NOT NULL");
  }
}
