package dev.catbird.examples;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import java.time.Duration;
import javax.sql.DataSource;

/** The shortest way from a data source to a job that has run. */
public final class QuickStart {
  private QuickStart() {}

  public static void main(String[] arguments) {
    try (Database database = Database.open()) {
      run(database.pool(), database.schema());
    }
  }

  private static void run(DataSource dataSource, String schema) {
    record Welcome(String email) {}
    JobType<Welcome> welcome = Queue.named("mail").jobType("send-welcome", Welcome.class);

    try (Catbird catbird = Catbird.builder(dataSource).withSchema(schema).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .handle(welcome, job -> System.out.println("Welcome, " + job.payload().email()))
          .start();

      long id = catbird.enqueue(welcome, new Welcome("user@example.org")).id();
      System.out.println(catbird.awaitJob(id, Duration.ofSeconds(30)).state());
    }
  }
}
