package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.support.Wait;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Health, metrics and traces appear where the application has a place for them. */
class ActuatorTest extends SpringFixture {
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final InMemorySpanExporter spans = InMemorySpanExporter.create();

  private ApplicationContextRunner observed() {
    OpenTelemetry openTelemetry =
        OpenTelemetrySdk.builder()
            .setTracerProvider(
                SdkTracerProvider.builder()
                    .addSpanProcessor(SimpleSpanProcessor.create(spans))
                    .build())
            .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
            .build();
    return application()
        .withBean(MeterRegistry.class, () -> registry)
        .withBean(OpenTelemetry.class, () -> openTelemetry)
        .withBean(RuntimeCustomizer.class, () -> runtime -> runtime.handle(NOTE, job -> {}));
  }

  @Test
  void jobIsMeasuredAndTraced() {
    observed()
        .run(
            context -> {
              context.getBean(Catbird.class).enqueue(NOTE, "hello");

              Wait.untilAsserted(
                  () -> {
                    assertThat(registry.find("catbird.jobs.duration").timers()).isNotEmpty();
                    assertThat(registry.find("catbird.runtimes").gauges()).isNotEmpty();
                    assertThat(spans.getFinishedSpanItems()).hasSize(2);
                  });
              assertThat(spans.getFinishedSpanItems().stream().map(SpanData::getTraceId).distinct())
                  .hasSize(1);
            });
    assertThat(registry.find("catbird.runtimes").gauges()).isEmpty();
  }

  @Test
  void eachCanBeTurnedOff() {
    observed()
        .withPropertyValues(
            "catbird.metrics.enabled=false",
            "catbird.tracing.enabled=false",
            "management.health.defaults.enabled=false")
        .run(
            context -> {
              awaitJob(context.getBean(Catbird.class).enqueue(NOTE, "hello").id());

              assertThat(registry.getMeters()).isEmpty();
              assertThat(spans.getFinishedSpanItems()).isEmpty();
              assertThat(context).doesNotHaveBean("catbirdHealthIndicator");
            });
  }

  @Test
  void healthFollowsTheRuntimeAndTheDatabase() {
    observed()
        .run(
            context -> {
              HealthIndicator indicator = context.getBean(HealthIndicator.class);
              assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);
              assertThat(indicator.health().getDetails()).containsEntry("runtime", "RUNNING");

              context.getBean(Catbird.class).runtimes().get(0).close();
              assertThat(indicator.health().getStatus()).isEqualTo(Status.OUT_OF_SERVICE);

              db.execute("DROP SCHEMA " + db.schema() + " CASCADE");
              assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
              assertThat(indicator.health().getDetails().toString()).contains("database=");
            });
  }
}
