package dev.catbird.examples;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.otel.CatbirdTracing;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import java.time.Duration;

/**
 * One trace from an enqueue through a job to its child. Give it the application's OpenTelemetry.
 */
final class Tracing {
  private static final JobType<Void> ORDER = Queue.named("orders").jobType("order");
  private static final JobType<Void> MAIL = Queue.named("mail").jobType("mail");

  private Tracing() {}

  static void run(Catbird.Builder builder, OpenTelemetry openTelemetry) {
    CatbirdTracing tracing = CatbirdTracing.create(openTelemetry);
    try (Catbird catbird = tracing.instrument(builder).build()) {
      catbird.migrate();
      tracing.instrument(catbird.runtime()).handle(ORDER, job -> job.enqueue(MAIL.job())).start();
      tracing
          .instrument(catbird.runtime())
          .handle(MAIL, job -> Span.current().addEvent("sent"))
          .start();
      catbird.awaitWorkflow(catbird.enqueue(ORDER.job()).id(), Duration.ofMinutes(1));
    }
  }
}
