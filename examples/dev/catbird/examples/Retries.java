package dev.catbird.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/** A job fails until it is out of attempts, and is retried by hand once the cause is gone. */
public final class Retries {
  static final JobType<String> DELIVER =
      Queue.named("webhooks")
          .jobType("deliver", String.class)
          .withMaxAttempts(3)
          .withBackoff(Backoff.exponential(ofMillis(50), ofMinutes(1)));

  private static final CountDownLatch ALERTED = new CountDownLatch(1);
  private static volatile boolean receiverIsUp;

  private Retries() {}

  public static void main(String[] arguments) throws InterruptedException {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .handle(DELIVER, job -> post(job.payload()))
          .onFailure(DELIVER, (job, error) -> alert("gave up on " + job.payload()))
          .start();

      long id = catbird.enqueue(DELIVER, "/orders/7").id();
      ALERTED.await();
      receiverIsUp = true;

      JobStatus status = catbird.awaitJob(id, ofMinutes(1));
      if (status.state() == JobState.FAILED) {
        status.errors().forEach(error -> System.out.println(error.summary()));
        catbird.retryJob(id);
      }
      System.out.println(catbird.awaitJob(id, ofMinutes(1)).state());
    }
  }

  private static void post(String path) throws IOException {
    if (!receiverIsUp) {
      throw new IOException("503 from " + path);
    }
  }

  private static void alert(String message) {
    System.out.println(message);
    ALERTED.countDown();
  }
}
