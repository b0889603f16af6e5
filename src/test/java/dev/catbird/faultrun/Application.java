package dev.catbird.faultrun;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.job.SignalResult;
import dev.catbird.job.TransactionalJobHandler;
import dev.catbird.relay.BatchPublisher;
import dev.catbird.relay.Event;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Publisher;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;

/** The declarations and handlers of the program under test. Every process runs them all. */
final class Application {
  static final Duration CLAIM = Duration.ofSeconds(2);
  static final int GLOBAL_CONCURRENCY = 3;
  static final int KEY_CONCURRENCY = 2;
  static final int RATE = 15;
  static final Duration RATE_PERIOD = Duration.ofMillis(100);
  static final Duration TICK = Duration.ofMillis(250);
  static final String SCHEDULE = "tick";
  static final String WORKFLOW_HEADER = "workflow";

  private static final int ATTEMPTS = 1000;
  private static final Duration PAUSE = Duration.ofMillis(20);
  private static final Queue WRITES = queue("writes").withConcurrency(4);
  private static final Queue FLOWS = queue("flows").withConcurrency(2);
  private static final Signal<Long> GO = Signal.named("go", Long.class);

  static final JobType<Long> PLAIN = type(queue("plain").withConcurrency(4), "plain");
  static final JobType<Long> TRANSACTIONAL = type(WRITES, "transactional");
  static final JobType<Long> DEDUPLICATED = type(WRITES, "deduplicated");
  static final JobType<Long> ORDERED = type(WRITES, "ordered");
  static final JobType<Long> LIMITED =
      type(
          queue("limited").withConcurrency(3).withGlobalConcurrency(GLOBAL_CONCURRENCY), "limited");
  static final JobType<Long> KEY_LIMITED =
      type(queue("tenants").withConcurrency(3).withKeyConcurrency(KEY_CONCURRENCY), "key-limited");
  static final JobType<Long> RATE_LIMITED =
      type(queue("rated").withConcurrency(2).withRateLimit(RATE, RATE_PERIOD), "rate-limited");
  static final JobType<Long> START = type(FLOWS, "start");
  static final JobType<Long> SIGNAL = type(FLOWS, "signal");

  private static final JobType<Long> LEFT = type(FLOWS, "left");
  private static final JobType<Long> RIGHT = type(WRITES, "right");
  private static final JobType<Long> JOIN = type(FLOWS, "join").withSignal(GO);
  private static final JobType<Long> TRIGGERED = type(WRITES, "triggered");
  private static final JobType<Long> TICKED = type(FLOWS, "tick");
  private static final Output<Long> FROM_LEFT = LEFT.output(Long.class);
  private static final Output<Long> FROM_RIGHT = RIGHT.output(Long.class);

  /** A failure that a handler or a publisher has on purpose. */
  static final class Mishap extends Exception {
    Mishap() {
      super("on purpose", null, false, false);
    }
  }

  private Application() {}

  static RuntimeBuilder runtime(Catbird catbird, Journal journal) {
    RuntimeBuilder runtime =
        catbird
            .runtime()
            .handle(PLAIN, job -> journal.ran(job.payload(), job.mayHaveRunBefore()))
            .handleInTransaction(TRANSACTIONAL, Application::writeAndLinger)
            .handleInTransaction(DEDUPLICATED, working(0))
            .handleInTransaction(ORDERED, working(1))
            .handleInTransaction(LIMITED, working(8))
            .handleInTransaction(KEY_LIMITED, working(8))
            .handleInTransaction(RATE_LIMITED, working(0))
            .handleInTransaction(TRIGGERED, working(0))
            .handleInTransaction(
                TICKED, (job, tx) -> write(tx, job, job.tick().orElseThrow().toEpochMilli(), 0))
            .schedule(
                Schedule.every(SCHEDULE, TICK, TICKED.job(0L)).withMissed(Schedule.Missed.RUN_ALL));
    addWorkflow(runtime, catbird);
    addConsumers(runtime, journal);
    return runtime;
  }

  static Relay.Builder relay(DataSource pool, Journal journal) {
    Publisher singly = event -> deliver(journal, "relay-singly", Long.parseLong(event.payload()));
    BatchPublisher inBatches =
        events -> {
          Map<Event, Exception> failed = new HashMap<>();
          for (Event event : events) {
            try {
              deliver(journal, "relay-in-batches", Long.parseLong(event.payload()));
            } catch (Mishap e) {
              failed.put(event, e);
            }
          }
          return failed;
        };
    return Relay.builder(pool)
        .from(Outbox.table("outbox"))
        .route(route("singly", singly))
        .route(route("in-batches", inBatches));
  }

  private static void addWorkflow(RuntimeBuilder runtime, Catbird catbird) {
    runtime
        .handle(
            START,
            job -> {
              job.enqueue(LEFT, job.payload());
              job.enqueue(RIGHT, job.payload());
              job.enqueueAfter(JOIN, job.payload());
            })
        .handle(LEFT, job -> job.setOutput(FROM_LEFT, job.payload()))
        .handleInTransaction(RIGHT, (job, tx) -> job.setOutput(FROM_RIGHT, job.payload()))
        .handleInTransaction(
            SIGNAL,
            (job, tx) -> {
              long workflow = Long.parseLong(job.headers().get(WORKFLOW_HEADER));
              // Refused only in an attempt that has lost its claim, and that must not commit.
              if (catbird.on(tx).signal(workflow, GO, job.payload()) != SignalResult.ACCEPTED) {
                throw new Mishap();
              }
            })
        .handleInTransaction(
            JOIN,
            (job, tx) -> {
              List<Long> inputs =
                  List.of(
                      job.dependencyOutput(FROM_LEFT),
                      job.dependencyOutput(FROM_RIGHT),
                      job.signal(GO));
              if (!inputs.stream().allMatch(job.payload()::equals)) {
                throw new AssertionError("The join of " + job.payload() + " was given " + inputs);
              }
              write(tx, job, job.payload(), 0);
            });
  }

  private static void addConsumers(RuntimeBuilder runtime, Journal journal) {
    runtime
        .consume(
            subscription("everything", "#").withBatchSize(1000),
            messages -> {
              long last = messages.get(messages.size() - 1).position();
              journal.read("consumer", messages.get(0).position() - 1, last, messages);
            })
        .consumeInTransaction(
            subscription("consumed", "keyed.#"),
            (messages, tx) -> {
              for (Message message : messages) {
                write(tx, "consumed", 0, message.payload(Long.class), 0);
              }
              sometimesFail();
            })
        .consumeByKey(
            subscription("by-key", "keyed.#").withConcurrency(2).withMaxAttempts(ATTEMPTS),
            message -> deliver(journal, "by-key", message.payload(Long.class)))
        .trigger(subscription("triggered", "keyed.*"), TRIGGERED);
  }

  /** Some stay in their transaction for long enough that most faults catch one. */
  private static void writeAndLinger(Job<Long> job, Connection tx) throws Exception {
    write(tx, job, job.payload(), 0);
    if (job.payload() % 31 == 0) {
      Thread.sleep(60);
    }
    sometimesFail();
  }

  private static TransactionalJobHandler<Long> working(long millis) {
    return (job, tx) -> {
      write(tx, job, job.payload(), millis);
      sometimesFail();
    };
  }

  private static void write(Connection tx, Job<?> job, long item, long millis) throws Exception {
    write(tx, job.type().name(), job.id(), item, millis);
  }

  private static void write(Connection tx, String name, long job, long item, long millis)
      throws SQLException, InterruptedException {
    long started = System.nanoTime();
    Thread.sleep(millis);
    try (PreparedStatement insert =
        tx.prepareStatement(
            "INSERT INTO effects (name, job, item, started, ended) VALUES (?, ?, ?, ?, ?)")) {
      insert.setString(1, name);
      insert.setLong(2, job);
      insert.setLong(3, item);
      insert.setLong(4, started);
      insert.setLong(5, System.nanoTime());
      insert.execute();
    }
  }

  private static void deliver(Journal journal, String receiver, long item) throws Mishap {
    sometimesFail();
    journal.delivered(receiver, item);
  }

  private static void sometimesFail() throws Mishap {
    if (ThreadLocalRandom.current().nextInt(100) == 0) {
      throw new Mishap();
    }
  }

  private static Queue queue(String name) {
    return Queue.named(name)
        .withClaimDuration(CLAIM)
        .withMaxAttempts(ATTEMPTS)
        .withBackoff(Backoff.fixed(PAUSE));
  }

  private static JobType<Long> type(Queue queue, String name) {
    return queue.jobType(name, Long.class).withMaxLostClaims(ATTEMPTS);
  }

  private static Subscription subscription(String name, String pattern) {
    return Subscription.fromOldest(name, pattern)
        .withClaimDuration(CLAIM)
        .withBackoff(PAUSE, PAUSE);
  }

  private static Route route(String name, Publisher publisher) {
    return Route.to(name, publisher)
        .withConcurrency(2)
        .withClaimDuration(CLAIM)
        .withMaxAttempts(ATTEMPTS)
        .withBackoff(Backoff.fixed(PAUSE))
        .withHoldAfterDeadLetter();
  }
}
