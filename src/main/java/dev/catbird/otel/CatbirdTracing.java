package dev.catbird.otel;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.error.internal.Require;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * OpenTelemetry spans for enqueueing, publishing, handlers and consumers, by the messaging
 * conventions. The context travels in headers. It is thread-safe; pass each builder through it
 * once.
 */
public final class CatbirdTracing {
  private static final Logger LOG = LoggerFactory.getLogger(CatbirdTracing.class);

  private final Propagation propagation;
  private final SendSpans sends;
  private final ProcessSpans processes;

  private CatbirdTracing(Tracer tracer, Propagation propagation) {
    this.propagation = propagation;
    this.sends = new SendSpans(tracer, propagation);
    this.processes = new ProcessSpans(tracer, propagation);
  }

  /** Tracing with this instance's tracer provider and propagators. */
  public static CatbirdTracing create(OpenTelemetry openTelemetry) {
    Require.present("The OpenTelemetry instance", openTelemetry);
    Propagation propagation =
        new Propagation(openTelemetry.getPropagators().getTextMapPropagator());
    if (propagation.propagator().fields().isEmpty()
        && !openTelemetry.equals(OpenTelemetry.noop())) {
      LOG.warn(
          "OpenTelemetry has no propagator, so no trace will reach a job or consumer. Give it W3CTraceContextPropagator with setPropagators.");
    }
    return new CatbirdTracing(openTelemetry.getTracer("dev.catbird"), propagation);
  }

  /**
   * Traces the enqueues and publishes of what this builds, and stores the current context with each
   * job and message, also those that handlers add. Answers with the builder.
   */
  public Catbird.Builder instrument(Catbird.Builder builder) {
    return Require.present("The builder", builder).withInterceptor(sends);
  }

  /**
   * Traces the handlers and consumers of what this starts, and the interceptors that are added
   * after this call. Answers with the builder.
   */
  public CatbirdRuntime.Builder instrument(CatbirdRuntime.Builder builder) {
    return Require.present("The builder", builder).withInterceptor(processes);
  }

  /**
   * The context that a job's or message's headers carry, or the root if they carry none: the parent
   * for a span of your own around a pulled job, or around one message of a batch.
   */
  public Context contextOf(Map<String, String> headers) {
    return propagation.contextOf(Require.present("The headers", headers));
  }
}
