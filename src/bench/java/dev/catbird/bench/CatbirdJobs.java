package dev.catbird.bench;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** Catbird at its defaults, apart from the concurrency. */
final class CatbirdJobs implements JavaLibrary {
  static final Contender CONTENDER =
      new Contender(
          "catbird",
          "Catbird",
          () -> ChildProcess.java(CatbirdJobs.class),
          new UnsettledJobs("cb_jobs", "id", "true"),
          MaxJobs.ANY,
          Wakeups.ANY_PROCESS);

  private static final JobType<Payload> NO_OP =
      Queue.named("bench").withConcurrency(24).jobType("no-op", Payload.class);

  private Catbird catbird;
  private CatbirdRuntime runtime;

  @Override
  public int poolSize() {
    return 16;
  }

  @Override
  public void open(DataSource pool, String schema) {
    catbird = Catbird.builder(pool).withSchema(schema).build();
    catbird.migrate();
  }

  @Override
  public void enqueue(Payload payload) {
    catbird.enqueue(NO_OP, payload);
  }

  @Override
  public void enqueueAll(List<Payload> payloads) {
    catbird.enqueueAll(payloads.stream().map(NO_OP::job).toList());
  }

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    runtime = catbird.runtime().handle(NO_OP, job -> handler.accept(job.payload())).start();
  }

  @Override
  public void stop() {
    if (runtime != null) {
      runtime.close();
      runtime = null;
    }
    catbird.close();
  }
}
