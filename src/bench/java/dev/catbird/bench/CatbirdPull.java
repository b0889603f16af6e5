package dev.catbird.bench;

import dev.catbird.job.Job;
import dev.catbird.job.Puller;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Catbird without a runtime: callers claim and complete batches until none is left. */
final class CatbirdPull extends CatbirdJobs {
  static final Contender CONTENDER =
      new Contender(
          "catbird-pull",
          Row.CATBIRD,
          () -> ChildProcess.java(CatbirdPull.class),
          CatbirdJobs.CONTENDER.unsettled(),
          Contender.MaxJobs.ANY,
          Contender.Wakeups.NONE,
          PullDrain.SETTINGS,
          List.of());

  // As long as pg-boss lets a fetched job be active.
  private static final Duration VISIBILITY = Duration.ofMinutes(15);

  private List<CompletableFuture<Void>> callers = List.of();

  @Override
  public void startWorkers(Consumer<Payload> handler) {
    Runnable caller = () -> pullUntilEmpty(handler);
    callers =
        Stream.generate(() -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
            .limit(setting(PullDrain.CALLERS))
            .toList();
  }

  private void pullUntilEmpty(Consumer<Payload> handler) {
    Puller<Payload> puller = catbird().pull(NO_OP);
    while (true) {
      List<Job<Payload>> jobs = puller.claim(setting(PullDrain.BATCH_SIZE), VISIBILITY);
      if (jobs.isEmpty()) {
        return;
      }
      jobs.forEach(job -> handler.accept(job.payload()));
      puller.completeAll(jobs);
    }
  }

  @Override
  public void stop() {
    try {
      callers.forEach(CompletableFuture::join);
    } finally {
      super.stop();
    }
  }
}
