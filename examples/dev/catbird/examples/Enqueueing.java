package dev.catbird.examples;

import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.codec.TypeRef;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Queue;
import java.util.List;

/** Declares job types with each kind of payload, and enqueues jobs with each option. */
public final class Enqueueing {
  record Welcome(long userId, String email) {}

  static final Queue MAIL = Queue.named("mail").withConcurrency(20);
  static final JobType<Welcome> WELCOME =
      MAIL.jobType("send-welcome", Welcome.class).withMaxAttempts(5).withTimeout(ofMinutes(2));
  static final JobType<List<Long>> DIGEST = MAIL.jobType("digest", new TypeRef<List<Long>>() {});
  static final JobType<Void> FLUSH = MAIL.jobType("flush-outbox");

  private Enqueueing() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .queue(MAIL.withConcurrency(1))
          .handle(WELCOME, job -> System.out.println("welcome " + job.payload().email()))
          .handle(DIGEST, job -> System.out.println("digest " + job.payload()))
          .handle(FLUSH, job -> System.out.println("flush"))
          .start();

      withOptions(catbird);
      inOneBatch(catbird);
      byName(catbird);
    }
  }

  private static void withOptions(Catbird catbird) {
    NewJob<Welcome> job =
        WELCOME
            .job(new Welcome(42, "user@example.org"))
            .withDeduplicationKey("user:42")
            .withDelay(ofMinutes(5))
            .withHeader("locale", "nl");
    Enqueued first = catbird.enqueue(job);
    Enqueued second = catbird.enqueue(job); // duplicate(), with the first one's id()

    System.out.println("first is " + catbird.jobStatus(first.id()).orElseThrow().state());
    System.out.println("second is a duplicate: " + second.duplicate());
  }

  private static void inOneBatch(Catbird catbird) {
    List<Enqueued> all =
        catbird.enqueueAll(List.of(FLUSH.job(), DIGEST.job(List.of(1L, 2L)).withPriority(5)));
    all.forEach(job -> catbird.awaitJob(job.id(), ofMinutes(1)));
  }

  private static void byName(Catbird catbird) {
    JobType<Json> digest = catbird.jobType("digest");
    long id = catbird.enqueue(digest, Json.of("[3, 4]")).id();
    catbird.awaitJob(id, ofMinutes(1));
  }
}
