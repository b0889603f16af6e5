package dev.catbird.stored;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.EXPIRED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static dev.catbird.job.JobState.RUNNING;
import static dev.catbird.job.JobState.SCHEDULED;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.Operations;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.job.Storage;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Makes an installation that is caught in the middle of everything, with rows in every table. */
final class Sample {
  /** Each job says what it must be when the rows are opened, and once all has been run. */
  record Task(String name, JobState stored, JobState ends) {}

  static final Queue MAIN = Queue.named("main").withBackoff(Backoff.fixed(ofHours(1)));
  static final Queue PAUSED = Queue.named("paused");
  static final Limits LIMITS =
      Limits.none().withGlobalConcurrency(2).withRateLimit(50, ofMinutes(1));
  static final Signal<String> VERDICT = Signal.named("verdict", String.class);
  static final JobType<Task> WORK = MAIN.jobType("work", Task.class);
  static final JobType<Task> PULLED = MAIN.jobType("pulled", Task.class);
  static final JobType<Task> REVIEW =
      MAIN.jobType("review", Task.class).withSignal(VERDICT, ofHours(48));
  static final JobType<Task> HELD = PAUSED.jobType("held", Task.class);
  static final Output<String> RESULT = WORK.output(String.class);
  static final Subscription TRIGGER = Subscription.fromOldest("trigger", "task.#");
  static final Subscription CONSUMER = Subscription.fromOldest("consumer", "note.#");
  static final String TEXT = "é🐦\t\\\"";

  /** Enough for the topic index to have a block, which outlasts them. */
  static final int PRUNED = 499;

  private final TestDatabase db;
  private final Catbird catbird;
  private final CountDownLatch hanging = new CountDownLatch(2);

  private Sample(TestDatabase db) {
    this.db = db;
    this.catbird = db.catbird();
  }

  static List<String> dump(Storage storage) throws Exception {
    try (TestDatabase db = new TestDatabase().withStorage(storage)) {
      return new Sample(db).build();
    }
  }

  private List<String> build() throws Exception {
    addMessages();
    addJobs();
    long signalled = enqueue(WORK.job(task("parent of signalled", COMPLETED)));
    long cancelled = enqueue(WORK.job(task("parent of cancelled", COMPLETED)));
    enqueue(WORK.job(task("parent of unsignalled", COMPLETED)));
    long stopped = enqueue(WORK.job(new Task("hangs", RUNNING, CANCELLED)));
    enqueue(WORK.job(task("hangs", RUNNING)));
    db.start(
        catbird
            .runtime()
            .handle(WORK, this::handle)
            .handle(REVIEW, job -> {})
            .handle(HELD, job -> {})
            .trigger(TRIGGER, WORK)
            .consume(CONSUMER, messages -> {}));
    awaitRest();

    // The runtime cannot see this transaction, so what it would tidy away at once stays.
    Connection tx = db.begin();
    tx.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    tx.setSchema(db.schema());
    Operations open = catbird.on(tx);
    open.signal(signalled, VERDICT, "parent of signalled");
    open.cancelWorkflow(cancelled);
    open.cancelJob(stopped);
    open.enqueue(WORK.job(task("has yet to pass its key", WAITING)).withConcurrencyKey("c"));
    open.publish("note.unpositioned", TEXT);
    open.publish("task.unpositioned", task("triggered later", READY));
    // Or the file would name the machine that made it.
    String process = db.query(String.class, "SELECT process FROM cb_workers").get(0);
    return Dump.take(tx, catbird.now()).stream()
        .map(line -> line.replace(process, "recorder"))
        .toList();
  }

  private void addMessages() {
    catbird.publishAll(Collections.nCopies(PRUNED, NewMessage.of("old", 0)));
    catbird.lastPosition();
    db.advanceClock(ofHours(2));
    catbird.publish(
        NewMessage.of("note.first", TEXT)
            .withKey(TEXT)
            .withHeader("h", TEXT)
            .withDeduplicationKey("once"));
    catbird.publish("task.first", task("triggered", COMPLETED));
    catbird.lastPosition();
    catbird.pruneStream(ofHours(1));
    catbird.cursor("reader").acknowledge(PRUNED + 1);
  }

  private void addJobs() {
    catbird.pause(PAUSED);
    catbird.setLimits(PAUSED, LIMITS);
    enqueue(HELD.job(task("ready", READY)).withPriority(5).withUniqueKey("only"));
    enqueue(HELD.job(new Task("will expire", READY, EXPIRED)).withTimeToLive(ofMinutes(30)));
    enqueue(HELD.job(new Task("expired", EXPIRED, EXPIRED)).withTimeToLive(ofMillis(1)));
    catbird.cancelJob(enqueue(HELD.job(new Task("cancelled", CANCELLED, CANCELLED))));
    catbird.enqueueAll(Collections.nCopies(20, WORK.job(task("plain", COMPLETED))));
    enqueue(WORK.job(task(TEXT, COMPLETED)).withHeader("h", TEXT).withDeduplicationKey("once"));
    enqueue(WORK.job(task("delayed", SCHEDULED)).withDelay(ofHours(1)));
    enqueue(WORK.job(task("retries", SCHEDULED)).withMaxAttempts(3));
    enqueue(WORK.job(task("fails", FAILED)).withOrderingKey("k"));
    enqueue(WORK.job(task("behind the failed one", WAITING)).withOrderingKey("k"));
    enqueue(PULLED.job(task("pulled", RUNNING)));
    catbird.pull(PULLED).claim(1, ofMinutes(30));
    NewJob<Task> tick = WORK.job(task("tick", READY));
    catbird.saveSchedule(
        Schedule.cron("nightly", "30 2 * * *", ZoneId.of("Europe/Brussels"), tick));
    catbird.pauseSchedule("nightly");
    catbird.saveSchedule(Schedule.every("yearly", ofHours(365 * 24), tick));
  }

  private void handle(Job<Task> job) throws Exception {
    String name = job.payload().name();
    if (name.equals("fails") || name.equals("retries")) {
      RuntimeException error =
          name.equals("fails")
              ? new PermanentFailureException(TEXT)
              : new IllegalStateException(TEXT);
      error.setStackTrace(new StackTraceElement[0]);
      throw error;
    } else if (name.equals("hangs")) {
      job.step("first", String.class, () -> TEXT);
      job.reportProgress(0.5, TEXT);
      hanging.countDown();
      new CountDownLatch(1).await();
    } else if (name.startsWith("parent")) {
      boolean doomed = name.equals("parent of cancelled");
      job.enqueue(WORK, task("dependency", COMPLETED));
      job.enqueueAfter(REVIEW, new Task(name, WAITING, doomed ? CANCELLED : COMPLETED));
      if (doomed) {
        job.onWorkflowFailure(WORK.job(task("compensation", WAITING)));
      }
    } else if (name.equals("dependency")) {
      job.setOutput(RESULT, TEXT);
    }
  }

  private void awaitRest() {
    String restless =
        "SELECT payload::text FROM cb_job_overview WHERE state <> payload ->> 'stored'";
    Wait.untilAsserted(
        () -> {
          assertThat(hanging.getCount()).isZero();
          assertThat(catbird.cursors())
              .filteredOn(c -> c.isSubscription())
              .hasSize(2)
              .allMatch(c -> c.lag() == 0);
          assertThat(db.query(String.class, restless)).isEmpty();
          assertThat(db.queryLong("SELECT count(*) FROM cb_progress")).isEqualTo(2);
          assertThat(db.queryLong("SELECT count(*) FROM cb_news")).isZero();
        });
  }

  private long enqueue(NewJob<?> job) {
    return catbird.enqueue(job).id();
  }

  private static Task task(String name, JobState stored) {
    return new Task(name, stored, COMPLETED);
  }
}
