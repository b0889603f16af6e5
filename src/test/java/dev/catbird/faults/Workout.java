package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.Sql;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Takes an installation through each kind of write, for tests of the setting that it runs in. */
final class Workout {
  private static final Queue QUEUE = Queue.named("workout");
  private static final JobType<Void> PLAIN = QUEUE.jobType("plain");
  private static final JobType<Void> IN_TRANSACTION = QUEUE.jobType("in-transaction");
  private static final JobType<Void> FAILS_TWICE =
      QUEUE.jobType("fails-twice").withMaxAttempts(2).withBackoff(Backoff.fixed(Duration.ZERO));

  private Workout() {}

  /**
   * Migrates, enqueues, runs, retries and prunes through {@code subject}.
   *
   * @param observer the same installation by other connections, which see only what is committed
   */
  static void run(Catbird subject, Catbird observer) {
    subject.migrate();
    Recorder recorder = new Recorder();
    AtomicInteger failures = new AtomicInteger();
    RuntimeBuilder builder =
        subject
            .runtime()
            .withListener(recorder)
            .handle(PLAIN, job -> {})
            .handleInTransaction(IN_TRANSACTION, (job, tx) -> Sql.execute(tx, "SELECT 1"))
            .handle(
                FAILS_TWICE,
                job -> {
                  if (failures.incrementAndGet() <= 2) {
                    throw new IOException("not yet");
                  }
                });
    List<Long> ids = new ArrayList<>(Jobs.enqueue(subject, PLAIN, 50));
    // Two runtimes, so that their claims and settlements meet.
    try (CatbirdRuntime one = builder.start();
        CatbirdRuntime other = builder.start()) {
      ids.add(subject.enqueue(PLAIN.job()).id());
      ids.add(subject.enqueue(PLAIN.job().withDeduplicationKey("key")).id());
      ids.addAll(Jobs.enqueue(observer, IN_TRANSACTION, 10));
      Jobs.awaitUntroubled(observer, ids);

      long failing = subject.enqueue(FAILS_TWICE.job()).id();
      assertThat(Jobs.awaitFailed(observer, failing).errors()).hasSize(2);
      assertThat(subject.retryJob(failing)).isTrue();
      Jobs.awaitCompleted(subject, failing);
    }
    assertThat(recorder.errors).isEmpty();
    assertThat(subject.prune(QUEUE.withRetention(Duration.ZERO))).isEqualTo(ids.size() + 1);
    assertThat(observer.jobStatus(ids.get(0))).isEmpty();
  }
}
