package dev.catbird.bench;

import dev.catbird.CatbirdRuntime;
import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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

  static final Queue QUEUE = Queue.named("bench").withConcurrency(24);
  static final JobType<Payload> NO_OP = QUEUE.jobType("no-op", Payload.class);

  private JobType<Payload> type;

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    super.open(pool, schema, settings);
    Queue queue = QUEUE;
    if (setting(GLOBAL_LIMIT) > 0) {
      queue = queue.withGlobalConcurrency(setting(GLOBAL_LIMIT));
    }
    if (setting(RATE_LIMIT) > 0) {
      queue = queue.withRateLimit(setting(RATE_LIMIT), Duration.ofSeconds(1));
    }
    type = queue.jobType(NO_OP.name(), Payload.class);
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
    NewJob<Payload> job = type.job(payload);
    if (priorities > 0) {
      job = job.withPriority(payload.number() % priorities);
    }
    return keys == 0 ? job : job.withOrderingKey("key:" + payload.number() % keys);
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    runtime().handle(type, job -> handler.accept(job.payload())).start();
  }

  CatbirdRuntime.Builder runtime() {
    return catbird().runtime();
  }
}
