package plain;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import org.postgresql.ds.PGSimpleDataSource;

/** Takes a JDBC URL and a schema, and uses each of the libraries that Catbird requires. */
public final class Main {
  record Welcome(String name, LocalDate since) {}

  public static void main(String[] arguments) {
    PGSimpleDataSource dataSource = new PGSimpleDataSource();
    dataSource.setUrl(arguments[0]);
    JobType<Welcome> type = Queue.named("mail").jobType("welcome", Welcome.class);
    Welcome welcome = new Welcome("heron", LocalDate.of(2020, 2, 29));

    try (Catbird catbird = Catbird.builder(dataSource).withSchema(arguments[1]).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .handle(type, job -> System.out.println(job.payload()))
          .schedule(Schedule.cron("yearly", "@yearly", ZoneOffset.UTC, type.job(welcome)))
          .start();
      long id = catbird.enqueue(type, welcome).id();
      System.out.println(catbird.awaitJob(id, Duration.ofSeconds(30)).state());
      System.out.println("module: " + Catbird.class.getModule().getName());
    }
  }
}
