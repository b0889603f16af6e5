package dev.catbird.examples;

import dev.catbird.Catbird;
import dev.catbird.job.Job;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.RuntimeListener;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.MDC;

/** Counts jobs with a listener, and carries a header into handlers with an interceptor. */
public final class Observing {
  private static final JobType<Void> REPORT = Queue.named("reports").jobType("report");

  private Observing() {}

  public static void main(String[] arguments) {
    LongAdder completed = new LongAdder();
    RuntimeListener counting =
        new RuntimeListener() {
          @Override
          public void onCompleted(Job<?> job, Duration took) {
            completed.increment();
          }
        };
    JobInterceptor withTenant =
        (job, chain) -> {
          MDC.put("tenant", job.headers().get("tenant"));
          chain.proceed();
        };

    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      catbird
          .runtime()
          .withListener(counting)
          .withInterceptor(withTenant)
          .handle(REPORT, job -> System.out.println("report for " + MDC.get("tenant")))
          .start();
      long id = catbird.enqueue(REPORT.job().withHeader("tenant", "north")).id();
      catbird.awaitJob(id, Duration.ofMinutes(1));
    }
    System.out.println("completed: " + completed);
  }
}
