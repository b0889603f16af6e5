package dev.catbird.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A limited queue is paused, filled and resumed; one job snoozes and two share a call. */
public final class FlowControl {
  static final Queue CRM =
      Queue.named("crm")
          .withGlobalConcurrency(10)
          .withKeyConcurrency(2)
          .withRateLimit(100, ofSeconds(1));

  static final JobType<Long> SYNC = CRM.jobType("sync", Long.class);
  static final JobType<String> INDEX = CRM.jobType("index", String.class);

  private static final AtomicBoolean CRM_IS_BUSY = new AtomicBoolean(true);

  private FlowControl() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .handle(SYNC, FlowControl::sync)
          .handleBatch(INDEX, 50, FlowControl::index)
          .start();

      catbird.pause(CRM, ofMinutes(1));
      catbird.setLimits(CRM, Limits.none().withGlobalConcurrency(4));

      NewJob<Long> sync = SYNC.job(7L).withUniqueKey("account:7");
      Enqueued first = catbird.enqueue(sync);
      Enqueued second = catbird.enqueue(sync); // duplicate(), until the first has started
      System.out.println("merged: " + second.duplicate());

      long word = catbird.enqueue(INDEX.job("heron").withConcurrencyKey("tenant:north")).id();
      long blank = catbird.enqueue(INDEX, "").id();
      catbird.resume(CRM);

      JobStatus synced = catbird.awaitJob(first.id(), ofMinutes(1));
      System.out.println("sync: " + synced.state() + ", attempts: " + synced.attempts());
      System.out.println("word: " + catbird.awaitJob(word, ofMinutes(1)).state());
      System.out.println("blank: " + catbird.awaitJob(blank, ofMinutes(1)).state());
    }
  }

  private static void sync(Job<Long> job) {
    if (CRM_IS_BUSY.getAndSet(false)) {
      throw job.snooze(ofMillis(100));
    }
    job.reportProgress(0.5, "contacts sent");
  }

  private static void index(List<Job<String>> jobs) {
    for (Job<String> job : jobs) {
      if (job.payload().isBlank()) {
        job.endWith(job.discard());
      } else {
        System.out.println("indexed " + job.payload());
      }
    }
  }
}
