package dev.catbird.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.support.DatabaseFixture;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import org.junit.jupiter.api.Test;

class ObservingExamplesTest extends DatabaseFixture {
  @Test
  void measuringCountsItsJob() {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Measuring.run(builder(), registry);

    assertThat(registry.scrape())
        .contains(
            "catbird_jobs_processed_total{outcome=\"completed\",queue=\"reports\",type=\"report\"} 1.0");
  }

  @Test
  void tracingMakesOneTrace() {
    InMemorySpanExporter exporter = InMemorySpanExporter.create();

    Tracing.run(
        builder(),
        OpenTelemetrySdk.builder()
            .setTracerProvider(
                SdkTracerProvider.builder()
                    .addSpanProcessor(SimpleSpanProcessor.create(exporter))
                    .build())
            .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
            .build());

    assertThat(exporter.getFinishedSpanItems())
        .extracting(SpanData::getName)
        .containsExactlyInAnyOrder("enqueue orders", "process orders", "process mail");
    assertThat(exporter.getFinishedSpanItems().stream().map(SpanData::getTraceId).distinct())
        .hasSize(1);
  }

  private Catbird.Builder builder() {
    return Catbird.builder(db.pool()).withSchema(db.schema());
  }
}
