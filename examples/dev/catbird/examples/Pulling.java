package dev.catbird.examples;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Puller;
import dev.catbird.job.Queue;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Works through jobs without a runtime: a batch on the pool, and then one in a transaction. */
public final class Pulling {
  private static final JobType<String> LABEL = Queue.named("labels").jobType("label", String.class);

  private Pulling() {}

  public static void main(String[] arguments) throws SQLException {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird.enqueueAll(List.of(LABEL.job("north"), LABEL.job("south")));

      Puller<String> labels = catbird.pull(LABEL);
      List<Job<String>> jobs = labels.claim(100, ofMinutes(1), ofSeconds(5));
      for (Job<String> job : jobs) {
        try {
          print(job.payload());
        } catch (RuntimeException e) {
          job.endWith(e); // this one fails, and the others complete
        }
      }
      List<Job<String>> lost = labels.completeAll(jobs);
      System.out.println("lost: " + lost.size());

      catbird.enqueue(LABEL, "west");
      try (Connection tx = database.pool().getConnection()) {
        tx.setAutoCommit(false);
        for (Job<String> job : catbird.on(tx).pull(LABEL).pop(10)) {
          book(tx, job.payload());
        }
        tx.commit();
      }
    }
  }

  private static void print(String label) {
    System.out.println("printed " + label);
  }

  private static void book(Connection tx, String label) throws SQLException {
    try (var statement = tx.prepareStatement("SELECT 'booked ' || ?")) {
      statement.setString(1, label);
      try (var row = statement.executeQuery()) {
        row.next();
        System.out.println(row.getString(1));
      }
    }
  }
}
