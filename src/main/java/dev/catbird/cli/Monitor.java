package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.RuntimeHealth;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.micrometer.CatbirdMetrics;
import dev.catbird.relay.Relay;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Serves a relay's metrics and health, if the configuration names a port. */
final class Monitor implements AutoCloseable {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private final Optional<Listener> listener;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final CatbirdMetrics metrics = CatbirdMetrics.create(registry, Duration.ofSeconds(5));

  Monitor(ObservabilityConfig config) {
    this.listener =
        config
            .metricsPort()
            .map(port -> new InetSocketAddress(config.metricsHost(), port))
            .map(address -> new Listener(address, "observability.metrics_port or metrics_host"));
  }

  Relay.Builder instrument(Relay.Builder relay) {
    return listener.isPresent() ? metrics.instrument(relay) : relay;
  }

  void watch(Relay relay) {
    if (listener.isPresent()) {
      new JvmMemoryMetrics().bindTo(registry);
      new ProcessorMetrics().bindTo(registry);
      new UptimeMetrics().bindTo(registry);
      metrics.monitor(relay);
      listener.get().serve(request -> answer(request, relay));
    }
  }

  /** Ends the reading of gauges, which must not outlast the pool. */
  void unwatch() {
    metrics.close();
  }

  Optional<Integer> port() {
    return listener.map(Listener::port);
  }

  private Response answer(Request request, Relay relay) {
    if (!List.of("GET", "HEAD").contains(request.method())) {
      return Response.text(405, "Use GET.").withHeader("Allow", "GET, HEAD");
    }
    return switch (request.path()) {
      case "/metrics" -> Response.of(200, PROMETHEUS_TEXT, registry.scrape().getBytes(UTF_8));
      case "/health" -> health(relay.health());
      default -> Response.text(404, "There are /metrics and /health.");
    };
  }

  // Without the reasons, which the log has: anyone who can reach the port can read this.
  private static Response health(RuntimeHealth health) {
    Fields body =
        new Fields()
            .with("status", health.isHealthy() ? "UP" : "DOWN")
            .with("state", health.state())
            .with("failing", health.failures().stream().map(RuntimeHealth.Failure::part).toList());
    return Response.of(
        health.isHealthy() ? 200 : 503, "application/json", Harmless.json(body).getBytes(UTF_8));
  }

  @Override
  public void close() {
    listener.ifPresent(Listener::close);
    metrics.close();
    registry.close();
  }
}
