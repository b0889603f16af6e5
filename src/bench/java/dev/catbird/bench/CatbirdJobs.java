package dev.catbird.bench;

import dev.catbird.CatbirdRuntime;
import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.util.List;
import java.util.function.Consumer;

/** Catbird at its defaults, apart from the concurrency. */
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

  static final Queue QUEUE = Queue.named("bench").withConcurrency(24);
  static final JobType<Payload> NO_OP = QUEUE.jobType("no-op", Payload.class);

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
    NewJob<Payload> job = NO_OP.job(payload);
    return keys == 0 ? job : job.withOrderingKey("key:" + payload.number() % keys);
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    runtime().handle(NO_OP, job -> handler.accept(job.payload())).start();
  }

  CatbirdRuntime.Builder runtime() {
    return catbird().runtime();
  }
}
