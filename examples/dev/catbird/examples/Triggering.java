package dev.catbird.examples;

import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import dev.catbird.stream.Subscription;

/** Makes a job of each upload on the stream, and waits for the message that the job publishes. */
public final class Triggering {
  record Image(long id, String file) {}

  private static final JobType<Image> THUMBNAIL =
      Queue.named("images").jobType("thumbnail", Image.class);

  private Triggering() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .trigger(Subscription.fromNow("thumbnails", "image.*.uploaded"), THUMBNAIL)
          .handle(THUMBNAIL, Triggering::makeThumbnail)
          .start();

      catbird.publish("image.6.deleted", new Image(6, "wren.png"));
      catbird.publish("image.7.uploaded", new Image(7, "heron.png"));

      Page page = catbird.readAfter(0, 100, ofMinutes(1), "image.*.resized");
      for (Message message : page.messages()) {
        System.out.println(message.topic() + ": " + message.payload(Image.class).file());
      }
    }
  }

  private static void makeThumbnail(Job<Image> job) {
    Message cause = job.message().orElseThrow();
    System.out.println(cause.topic() + " at position " + cause.position());
    Image small = new Image(job.payload().id(), "small-" + job.payload().file());
    job.publish("image." + small.id() + ".resized", small);
  }
}
