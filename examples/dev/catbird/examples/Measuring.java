package dev.catbird.examples;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.micrometer.CatbirdMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;

/** Runs a job, and prints what Prometheus would scrape. */
public final class Measuring {
  private static final JobType<Void> REPORT = Queue.named("reports").jobType("report");

  private Measuring() {}

  public static void main(String[] arguments) {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try (Database database = Database.open()) {
      run(Catbird.builder(database.pool()).withSchema(database.schema()), registry);
    }
    System.out.print(registry.scrape());
  }

  static void run(Catbird.Builder builder, MeterRegistry registry) {
    try (CatbirdMetrics metrics = CatbirdMetrics.create(registry);
        Catbird catbird = metrics.instrument(builder).build()) {
      catbird.migrate();
      metrics.monitor(catbird);
      metrics.instrument(catbird.runtime()).handle(REPORT, job -> {}).start();
      catbird.awaitJob(catbird.enqueue(REPORT.job()).id(), Duration.ofMinutes(1));
    }
  }
}
