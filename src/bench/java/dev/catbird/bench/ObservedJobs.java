package dev.catbird.bench;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.micrometer.CatbirdMetrics;
import dev.catbird.otel.CatbirdTracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.util.Map;
import javax.sql.DataSource;

/** Catbird's plain jobs, with meters for Prometheus and with tracing that samples nothing. */
final class ObservedJobs extends CatbirdJobs {
  // With no processor the SDK would make no contexts at all, and tracing would cost nothing.
  private final OpenTelemetrySdk sdk =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(
                      BatchSpanProcessor.builder(InMemorySpanExporter.create()).build())
                  .setSampler(Sampler.parentBased(Sampler.alwaysOff()))
                  .build())
          .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
          .build();
  private final CatbirdTracing tracing = CatbirdTracing.create(sdk);
  private final MeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final CatbirdMetrics metrics = CatbirdMetrics.create(registry);
  private Catbird observed;

  @Override
  public void open(DataSource pool, String schema, Map<String, Integer> settings) {
    super.open(pool, schema, settings);
    observed =
        tracing.instrument(metrics.instrument(Catbird.builder(pool).withSchema(schema))).build();
    metrics.monitor(observed);
  }

  @Override
  Catbird catbird() {
    return observed;
  }

  @Override
  RuntimeBuilder runtime() {
    return tracing.instrument(metrics.instrument(super.runtime()));
  }

  /** The jobs that the meters saw complete. */
  long counted() {
    return (long)
        registry.get("catbird.jobs.processed").tag("outcome", "completed").counter().count();
  }

  @Override
  public void stop() {
    metrics.close();
    observed.close();
    sdk.close();
    super.stop();
  }
}
