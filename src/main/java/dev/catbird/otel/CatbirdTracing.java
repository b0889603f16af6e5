package dev.catbird.otel;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.error.internal.Require;
import dev.catbird.job.Job;
import dev.catbird.job.JobInterceptor;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.List;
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
  public RuntimeBuilder instrument(RuntimeBuilder builder) {
    return Require.present("The builder", builder).withInterceptor(processes);
  }

  /**
   * Runs your work on a pulled job in the span that a runtime's handler would have. What it throws
   * is recorded and thrown on; settling the job is left to you.
   */
  public void process(Job<?> job, JobInterceptor.Chain work) throws Exception {
    processes.intercept(Require.present("The job", job), Require.present("The work", work));
  }

  /** As {@link #process}, in one span for the jobs of one claim, or in none if there are none. */
  public void processAll(List<? extends Job<?>> jobs, JobInterceptor.Chain work) throws Exception {
    Require.present("The work", work);
    if (Require.present("The list of jobs", jobs).isEmpty()) {
      work.proceed();
    } else {
      processes.interceptBatch(jobs, work);
    }
  }

  /**
   * The context that a job's or message's headers carry, or the root if they carry none: the parent
   * for a span of your own around one job or message of a batch.
   */
  public Context contextOf(Map<String, String> headers) {
    return propagation.contextOf(Require.present("The headers", headers));
  }
}
