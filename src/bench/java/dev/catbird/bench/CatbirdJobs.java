package dev.catbird.bench;

import dev.catbird.RuntimeBuilder;
import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Catbird at its defaults, apart from the concurrency and what the settings ask for. */
class CatbirdJobs extends CatbirdLibrary {
  static final Contender CONTENDER =
      new Contender(
          "catbird",
          "Catbird",
          () -> ChildProcess.java(CatbirdJobs.class),
          new UnsettledJobs("cb_jobs", "id", "true"),
          MaxJobs.ANY,
          Wakeups.ANY_PROCESS);

  /** The setting for the number of ordering keys. Without it, jobs have none. */
  static final String KEYS = "keys";

  /** The setting for the number of priorities that jobs take in turn. */
  static final String PRIORITIES = "priorities";

  /** The setting for the queue's global concurrency. */
  static final String GLOBAL_LIMIT = "globalLimit";

  /** The setting for the queue's rate limit, in jobs a second. */
  static final String RATE_LIMIT = "rateLimit";

  /** The setting for the number of queues that jobs take in turn, each with one type. */
  static final String QUEUES = "queues";

  /** The setting for the number of types that jobs take in turn. */
  static final String TYPES = "types";

  /** The setting for each queue's concurrency in this process. */
  static final String CONCURRENCY = "concurrency";

  /** The setting for how long each handler sleeps. */
  static final String HANDLER_MILLIS = "handlerMillis";

  /** The setting by which one job in so many fails its first attempt, and is due again at once. */
  static final String FAIL_ONE_IN = "failOneIn";

  /** The setting for how long completed jobs are kept. */
  static final String RETENTION_MILLIS = "retentionMillis";

  /** The setting by which, at 1, queues publish job events. */
  static final String EVENTS = "events";

  static final Queue QUEUE = Queue.named("bench").withConcurrency(24);
  static final JobType<Payload> NO_OP = QUEUE.jobType("no-op", Payload.class);

  private List<JobType<Payload>> types;

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    super.open(pool, schema, settings);
    int queues = Math.max(1, setting(QUEUES));
    types =
        IntStream.range(0, Math.max(queues, setting(TYPES)))
            .mapToObj(n -> queue(n % queues).jobType(numbered(NO_OP.name(), n), Payload.class))
            .toList();
  }

  private static String numbered(String name, int number) {
    return number == 0 ? name : name + "-" + number;
  }

  private Queue queue(int number) {
    int concurrency = setting(CONCURRENCY) > 0 ? setting(CONCURRENCY) : QUEUE.concurrency();
    Queue queue = Queue.named(numbered(QUEUE.name(), number)).withConcurrency(concurrency);
    if (setting(FAIL_ONE_IN) > 0) {
      queue = queue.withBackoff(Backoff.fixed(Duration.ZERO));
    }
    if (setting(RETENTION_MILLIS) > 0) {
      queue = queue.withRetention(Duration.ofMillis(setting(RETENTION_MILLIS)));
    }
    if (setting(EVENTS) > 0) {
      queue = queue.withEvents();
    }
    if (setting(GLOBAL_LIMIT) > 0) {
      queue = queue.withGlobalConcurrency(setting(GLOBAL_LIMIT));
    }
    if (setting(RATE_LIMIT) > 0) {
      queue = queue.withRateLimit(setting(RATE_LIMIT), Duration.ofSeconds(1));
    }
    return queue;
  }

  @Override
  public void enqueue(Payload payload) {
    catbird().enqueue(job(payload));
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    catbird().enqueueAll(payloads.stream().map(this::job).toList());
  }

  private NewJob<Payload> job(Payload payload) {
    int keys = setting(KEYS);
    int priorities = setting(PRIORITIES);
    NewJob<Payload> job = types.get(payload.number() % types.size()).job(payload);
    if (priorities > 0) {
      job = job.withPriority(payload.number() % priorities);
    }
    return keys == 0 ? job : job.withOrderingKey("key:" + payload.number() % keys);
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    int millis = setting(HANDLER_MILLIS);
    int failOneIn = setting(FAIL_ONE_IN);
    JobHandler<Payload> work =
        job -> {
          if (millis > 0) {
            Thread.sleep(millis);
          }
          if (failOneIn > 0 && job.attempt() == 1 && job.payload().number() % failOneIn == 0) {
            throw new IOException("This attempt fails on purpose.");
          }
          handler.accept(job.payload());
        };
    RuntimeBuilder runtime = runtime();
    for (JobType<Payload> type : types) {
      runtime = runtime.handle(type, work);
    }
    runtime.start();
  }

  RuntimeBuilder runtime() {
    return catbird().runtime();
  }
}
