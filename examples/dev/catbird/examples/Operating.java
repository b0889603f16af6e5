package dev.catbird.examples;

import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.job.JobEvent;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Jobs;
import dev.catbird.job.Puller;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import dev.catbird.stream.Message;
import java.io.IOException;

/** Finds a failed job, retries it, and reads what its queue has published. */
public final class Operating {
  private static final Queue MAIL = Queue.named("mail").withEvents();
  private static final JobType<String> SEND = MAIL.jobType("send", String.class).withMaxAttempts(1);

  private Operating() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird.enqueue(SEND, "user@example.org");
      Puller<String> puller = catbird.pull(SEND);
      puller.failAll(puller.claim(1, ofMinutes(1)), new IOException("mailbox full"));

      for (QueueStatus queue : catbird.queues()) {
        System.out.println(queue.name() + ": " + queue.counts().get(JobState.FAILED) + " failed");
      }

      Jobs failed = catbird.jobs(JobFilter.all().withQueue("mail").withState(JobState.FAILED));
      for (JobStatus job : failed.list(50).jobs()) {
        System.out.println(job.errors().get(0).summary());
      }
      System.out.println("retried " + failed.retry());

      for (Message message : catbird.readAfter(0, 100, JobEvent.pattern(MAIL)).messages()) {
        JobEvent event = message.payload(JobEvent.class);
        System.out.println(event.type() + " " + event.kind());
      }
    }
  }
}
