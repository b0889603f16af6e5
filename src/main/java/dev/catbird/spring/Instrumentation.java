package dev.catbird.spring;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.micrometer.CatbirdMetrics;
import dev.catbird.otel.CatbirdTracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.Optional;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;

/**
 * Metrics or tracing, for an application that has the bean for them. That is looked up late, so the
 * order of auto-configurations, whose names differ between Boot's versions, does not matter.
 */
interface Instrumentation {
  void instrument(Catbird.Builder builder);

  void instrument(RuntimeBuilder builder);

  @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
  @ConditionalOnSwitch("catbird.metrics.enabled")
  final class Metrics implements Instrumentation, SmartInitializingSingleton, DisposableBean {
    private final Optional<CatbirdMetrics> metrics;
    private final ObjectProvider<Catbird> catbirds;

    Metrics(
        ObjectProvider<MeterRegistry> registry,
        ObjectProvider<Catbird> catbirds,
        CatbirdProperties properties) {
      this.catbirds = catbirds;
      this.metrics =
          Optional.ofNullable(registry.getIfUnique())
              .map(
                  found ->
                      Misconfiguration.blame(
                          "catbird.metrics.refresh-interval",
                          () ->
                              CatbirdMetrics.create(
                                  found, properties.metrics().refreshInterval())));
    }

    @Override
    public void instrument(Catbird.Builder builder) {
      metrics.ifPresent(present -> present.instrument(builder));
    }

    @Override
    public void instrument(RuntimeBuilder builder) {
      metrics.ifPresent(present -> present.instrument(builder));
    }

    @Override
    public void afterSingletonsInstantiated() {
      metrics.ifPresent(present -> catbirds.forEach(present::monitor));
    }

    @Override
    public void destroy() {
      metrics.ifPresent(CatbirdMetrics::close);
    }
  }

  @ConditionalOnClass(name = "io.opentelemetry.api.OpenTelemetry")
  @ConditionalOnSwitch("catbird.tracing.enabled")
  final class Tracing implements Instrumentation {
    private final Optional<CatbirdTracing> tracing;

    Tracing(ObjectProvider<OpenTelemetry> openTelemetry) {
      this.tracing = Optional.ofNullable(openTelemetry.getIfUnique()).map(CatbirdTracing::create);
    }

    @Override
    public void instrument(Catbird.Builder builder) {
      tracing.ifPresent(present -> present.instrument(builder));
    }

    @Override
    public void instrument(RuntimeBuilder builder) {
      tracing.ifPresent(present -> present.instrument(builder));
    }
  }
}
