package dev.catbird.faults;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Puller;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.relay.Event;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.stream.Cursor;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Sql;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;

/**
 * Takes an installation through every feature, for tests of the database that it runs on. {@link
 * Workout} is the short form, with jobs alone.
 */
final class Tour {
  private static final Queue QUEUE = Queue.named("tour").withBackoff(Backoff.fixed(ZERO));
  private static final Queue LIMITED =
      Queue.named("limited")
          .withGlobalConcurrency(2)
          .withKeyConcurrency(1)
          .withRateLimit(100, ofMinutes(1))
          .withEvents();
  private static final Signal<String> GO = Signal.named("go", String.class);

  private static final JobType<String> NOTE = QUEUE.jobType("note", String.class);
  private static final JobType<String> NOTE_LIMITED = LIMITED.jobType("limited", String.class);
  private static final JobType<Void> BATCHED = QUEUE.jobType("batched");
  private static final JobType<Void> WRITES = QUEUE.jobType("writes");
  private static final JobType<Void> STEPS = QUEUE.jobType("steps");
  private static final JobType<Void> FAILS = QUEUE.jobType("fails").withMaxAttempts(1);
  private static final JobType<Void> HANGS = QUEUE.jobType("hangs");
  private static final JobType<Void> FORKS = QUEUE.jobType("forks");
  private static final JobType<Void> JOINS = QUEUE.jobType("joins").withSignal(GO);
  private static final JobType<Void> PULLED = Queue.named("pulled").jobType("pulled");
  private static final Output<String> STEPPED = STEPS.output(String.class);

  private static final int BULK = 600;

  private static final String INSERT =
      """
      INSERT INTO %s.outbox (aggregate_type, aggregate_id, event_type, payload)
      VALUES ('order', '1', 'refused', '1'), ('order', '1', 'relayed', '2')""";

  private final TestDatabase db;
  private final String home;
  private final Collection<String> notes = new ConcurrentLinkedQueue<>();
  private final Recorder recorder = new Recorder();

  Tour(TestDatabase db) {
    this.db = db;
    this.home = db.newSchema("");
    db.execute("CREATE SCHEMA " + home);
  }

  /** Does everything through one data source, and asserts that no loop met an error. */
  static void take(TestDatabase db, DataSource source) throws SQLException {
    Tour tour = new Tour(db);
    tour.install(source);
    tour.takeInstalled(source);
  }

  /** The application's schema, which has the outbox. */
  String home() {
    return home;
  }

  void install(DataSource source) {
    db.newCatbird(source).migrate();
    try (Relay relay = relay(source)) {
      relay.setup();
    }
  }

  void takeInstalled(DataSource source) throws SQLException {
    Relay relay = startRelay(source);
    CatbirdRuntime runtime = startRuntime(source);
    use(source);
    assertThat(relay.status().publishers()).containsOnlyKeys("own");
    runtime.close();
    relay.close();
    tidyUp(db.newCatbird(source));
    // A loop waits only briefly for a lock, which a slow machine may hold for longer.
    assertThat(recorder.errors).allMatch(error -> error.toString().contains("SQLSTATE 55P03"));
  }

  Relay startRelay(DataSource source) {
    return relay(source).start();
  }

  CatbirdRuntime startRuntime(DataSource source) {
    Catbird catbird = db.newCatbird(source);
    return db.start(
        catbird
            .runtime()
            .withListener(recorder)
            .handle(NOTE, job -> notes.add(job.payload()))
            .handle(NOTE_LIMITED, job -> notes.add(job.payload()))
            .handleBatch(BATCHED, jobs -> {})
            .handleInTransaction(WRITES, (job, tx) -> catbird.on(tx).enqueue(NOTE, "written"))
            .handle(STEPS, Tour::stepAndFailOnce)
            .handle(
                FAILS,
                job -> {
                  throw new IOException("as asked");
                })
            .handle(HANGS, job -> new CountDownLatch(1).await())
            .handle(FORKS, Tour::fork)
            .handle(JOINS, this::join)
            .consume(subscription("plain"), messages -> note("consumed", messages))
            .consumeInTransaction(
                subscription("projected"),
                (messages, tx) -> catbird.on(tx).enqueue(NOTE, "projected"))
            .consumeByKey(subscription("keyed"), message -> note("by key", List.of(message)))
            .trigger(subscription("trigger"), NOTE));
  }

  /** Gives the runtime and the relay work as another process would, and waits for all of it. */
  void use(DataSource source) throws SQLException {
    Catbird catbird = db.newCatbird(source);
    List<Long> ids = enqueueEveryKind(catbird);
    long expires = catbird.enqueue(PULLED.job().withTimeToLive(ofMillis(1))).id();
    long hangs = catbird.enqueue(HANGS.job()).id();
    long workflow = catbird.enqueue(FORKS.job()).id();
    catbird.signal(workflow, GO, "signalled");
    catbird.saveSchedule(Schedule.every("tick", ofMillis(1000), BATCHED.job()));
    try (Connection tx = source.getConnection()) {
      tx.setAutoCommit(false);
      catbird.on(tx).publish(NewMessage.of("tour.news", "news").withKey("key"));
      Sql.execute(tx, "SELECT %s.cb_enqueue('note', '\"from SQL\"')".formatted(db.schema()));
      Sql.execute(tx, INSERT.formatted(home));
      tx.commit();
    }

    Wait.until(() -> recorder.startedIds().contains(hangs));
    catbird.cancelJob(hangs);
    Wait.untilAsserted(
        () ->
            assertThat(notes)
                .containsExactlyInAnyOrder(
                    "deduplicated",
                    "unique",
                    "delayed",
                    "first",
                    "second",
                    "limited",
                    "written",
                    "from SQL",
                    "joined stepped signalled",
                    "compensated",
                    "news",
                    "consumed news",
                    "projected",
                    "by key news",
                    "relayed"));
    assertThat(notes).containsSubsequence("first", "second");
    ids.forEach(id -> Jobs.awaitCompleted(catbird, id));
    assertThat(catbird.awaitJob(expires, Wait.LIMIT).state()).isEqualTo(JobState.EXPIRED);
    assertThat(catbird.awaitJob(hangs, Wait.LIMIT).state()).isEqualTo(JobState.CANCELLED);
    assertThat(catbird.awaitWorkflow(workflow, Wait.LIMIT).state()).hasToString("FAILED");
    Wait.until(() -> recorder.started.stream().anyMatch(job -> job.tick().isPresent()));
    assertThat(catbird.deleteSchedule("tick")).isTrue();
    pull(catbird);
    read(catbird);
    administer(catbird, workflow);
    try (Relay relay = relay(source)) {
      assertThat(relay.deadLetters().list(0, 10)).hasSize(1);
      relay.deadLetters().discard(relay.deadLetters().list(0, 1).get(0).id());
    }
  }

  private static List<Long> enqueueEveryKind(Catbird catbird) {
    List<NewJob<?>> jobs =
        List.of(
            NOTE.job("deduplicated").withDeduplicationKey("key"),
            NOTE.job("duplicate").withDeduplicationKey("key"),
            NOTE.job("unique").withUniqueKey("key").withPriority(1),
            NOTE.job("delayed").withDelay(ofMillis(50)),
            NOTE.job("first").withOrderingKey("key"),
            NOTE.job("second").withOrderingKey("key"),
            NOTE_LIMITED.job("limited").withConcurrencyKey("key").withDelay(ofMillis(50)),
            WRITES.job());
    List<Long> ids = new ArrayList<>(Jobs.ids(catbird.enqueueAll(jobs)));
    // Enough to go by COPY.
    ids.add(Jobs.enqueue(catbird, BATCHED, BULK).get(0));
    return ids;
  }

  private static void pull(Catbird catbird) {
    Puller<Void> puller = catbird.pull(PULLED);
    List<Long> ids = Jobs.enqueue(catbird, PULLED, 2);
    Job<Void> job = puller.claim(ofMinutes(5)).orElseThrow();
    puller.extend(job, ofMinutes(10));
    puller.complete(job);
    assertThat(puller.pop(1)).hasSize(1);
    Jobs.awaitCompleted(catbird, ids.get(0));
  }

  private static void read(Catbird catbird) {
    // Enough to go by COPY, and to be indexed by topic.
    catbird.publishAll(Collections.nCopies(BULK, NewMessage.of("filler", 0)));
    Cursor cursor = catbird.cursor("by-hand", "tour.#");
    Page page = cursor.read(10);
    assertThat(page.messages()).extracting(Message::topic).containsExactly("tour.news");
    assertThat(cursor.acknowledge(page)).isTrue();
    catbird.moveCursor("by-hand", 0);
    assertThat(catbird.cursors()).hasSize(5);
  }

  private static void administer(Catbird catbird, long workflow) {
    assertThat(catbird.pause(LIMITED)).isTrue();
    long paused = catbird.enqueue(NOTE_LIMITED, "never").id();
    dev.catbird.job.Jobs selected = catbird.jobs(JobFilter.all().withId(paused));
    assertThat(selected.reschedule(catbird.now().plus(ofHours(1)))).isOne();
    assertThat(selected.runNow()).isOne();
    assertThat(selected.cancel()).isOne();
    assertThat(selected.retryFirst()).isOne();
    assertThat(selected.purge()).isOne();
    assertThat(catbird.resume(LIMITED)).isTrue();
    assertThat(catbird.jobs(JobFilter.all().withType("fails")).list(10).jobs()).hasSize(1);
    assertThat(catbird.queues()).extracting(QueueStatus::name).contains("tour", "limited");
    assertThat(catbird.processes()).isNotEmpty();
    assertThat(catbird.workflowSummary(workflow)).isPresent();
  }

  private static void tidyUp(Catbird catbird) {
    assertThat(catbird.prune(QUEUE.withRetention(ZERO).withFailedRetention(ZERO))).isPositive();
    assertThat(catbird.dropQueue(LIMITED)).isPositive();
    catbird.cursors().forEach(cursor -> catbird.deleteCursor(cursor.name()));
    assertThat(catbird.pruneStream(ZERO)).isPositive();
  }

  private Relay relay(DataSource source) {
    return db.closeLater(
        Relay.builder(source)
            .withSchema(db.schema())
            .withDeadLetterView(home + ".outbox_dead_letter")
            .withListener(recorder)
            .from(Outbox.table(home + ".outbox"))
            .route(Route.to("own", this::deliver).withMaxAttempts(1))
            .build());
  }

  private void deliver(Event event) throws IOException {
    if (event.type().equals("refused")) {
      throw new IOException("as asked");
    }
    notes.add(event.type());
  }

  private static Subscription subscription(String name) {
    return Subscription.fromOldest(name, "tour.#");
  }

  private void note(String how, List<Message> messages) {
    messages.forEach(message -> notes.add(how + " " + message.payload(String.class)));
  }

  private static void stepAndFailOnce(Job<Void> job) throws Exception {
    job.reportProgress(0.5, "halfway");
    job.setOutput(STEPPED, job.step("step", String.class, () -> "stepped"));
    if (job.attempt() == 1) {
      throw new IOException("once");
    }
  }

  private static void fork(Job<Void> job) {
    job.onWorkflowFailure(NOTE.job("compensated"));
    job.enqueueAfter(JOINS.job(), job.enqueue(STEPS.job()));
  }

  private void join(Job<Void> job) {
    notes.add("joined " + job.dependencyOutput(STEPPED) + " " + job.signal(GO));
    job.enqueue(FAILS.job());
  }
}
