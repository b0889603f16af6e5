package dev.catbird.examples;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import java.time.Duration;

public final class FirstJob {
  record Welcome(String email) {}

  static final JobType<Welcome> WELCOME = Queue.named("mail").jobType("welcome", Welcome.class);

  public static void main(String[] arguments) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(arguments[0]);
    try (pool;
        Catbird catbird = Catbird.create(pool)) {
      catbird.migrate(); // creates the schema "catbird"
      catbird.runtime().handle(WELCOME, job -> System.out.println(job.payload())).start();

      long id = catbird.enqueue(WELCOME, new Welcome("user@example.org")).id();
      System.out.println(catbird.awaitJob(id, Duration.ofSeconds(30)).state());
    }
  }
}
