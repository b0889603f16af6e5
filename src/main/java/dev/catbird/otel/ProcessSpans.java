package dev.catbird.otel;

import dev.catbird.job.Job;
import dev.catbird.job.JobInterceptor;
import dev.catbird.job.JobType;
import dev.catbird.job.internal.Redirect;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives each call of a handler or consumer a span, joined to where its work came from. */
final class ProcessSpans implements JobInterceptor {
  private final Tracer tracer;
  private final Propagation propagation;
  private final Map<List<String>, Template> templates = new ConcurrentHashMap<>();

  /** What all spans of one handler have in common, and what a sampler sees of them. */
  private record Template(String name, Attributes attributes) {}

  ProcessSpans(Tracer tracer, Propagation propagation) {
    this.tracer = tracer;
    this.propagation = propagation;
  }

  @Override
  public void intercept(Job<?> job, Chain chain) throws Exception {
    Context origin = propagation.contextOf(job.headers());
    SpanBuilder builder = builder(template(job.type())).addLink(spanOf(origin));
    process(builder, origin, span -> describe(span, job), chain);
  }

  @Override
  public void interceptBatch(List<? extends Job<?>> jobs, Chain chain) throws Exception {
    processBatch(
        template(jobs.get(0).type()),
        jobs.size(),
        jobs.stream().map(Job::headers),
        span -> describe(span, jobs.get(0)),
        chain);
  }

  @Override
  public void interceptMessages(Subscription subscription, List<Message> messages, Chain chain)
      throws Exception {
    Message first = messages.get(0);
    Attributes attributes =
        Conventions.operation("process", "process")
            .put(Conventions.SUBSCRIPTION, subscription.name())
            .build();
    processBatch(
        new Template("process " + subscription.name(), attributes),
        messages.size(),
        messages.stream().map(Message::headers),
        span ->
            span.setAttribute(Conventions.DESTINATION, first.topic())
                .setAttribute(Conventions.MESSAGE_ID, Long.toString(first.id()))
                .setAttribute(Conventions.POSITION, first.position()),
        chain);
  }

  /** A span has one parent, so a batch of several origins begins a trace, and links to each. */
  private void processBatch(
      Template template,
      int size,
      Stream<Map<String, String>> headers,
      Consumer<Span> ifAlone,
      Chain chain)
      throws Exception {
    List<Context> origins = headers.distinct().map(propagation::contextOf).toList();
    List<SpanContext> spans = origins.stream().map(ProcessSpans::spanOf).distinct().toList();
    SpanBuilder builder = builder(template).setAttribute(Conventions.BATCH_SIZE, (long) size);
    spans.forEach(builder::addLink);
    process(
        builder,
        spans.size() == 1 ? origins.get(0) : Context.root(),
        size == 1 ? ifAlone : span -> {},
        chain);
  }

  private SpanBuilder builder(Template template) {
    return tracer
        .spanBuilder(template.name)
        .setSpanKind(SpanKind.CONSUMER)
        .setAllAttributes(template.attributes);
  }

  private static void process(
      SpanBuilder builder, Context parent, Consumer<Span> describe, Chain chain) throws Exception {
    Span span = builder.setParent(parent).startSpan();
    try {
      if (span.isRecording()) {
        describe.accept(span);
      }
      Callable<Boolean> call =
          () -> {
            chain.proceed();
            return true;
          };
      parent.with(span).wrap(call).call();
    } catch (Redirect e) {
      // To snooze or discard is no error. A retry at a given time has one as its cause.
      if (e.getCause() != null) {
        Conventions.fail(span, e.getCause());
      }
      throw e;
    } catch (Exception | Error e) {
      Conventions.fail(span, e);
      throw e;
    } finally {
      span.end();
    }
  }

  private Template template(JobType<?> type) {
    List<String> key = List.of(type.queue().name(), type.name());
    Template known = templates.get(key);
    return known != null ? known : templates.computeIfAbsent(key, any -> newTemplate(type));
  }

  private static Template newTemplate(JobType<?> type) {
    return new Template(
        "process " + type.queue().name(),
        Conventions.operation("process", "process")
            .put(Conventions.DESTINATION, type.queue().name())
            .put(Conventions.JOB_TYPE, type.name())
            .build());
  }

  private static void describe(Span span, Job<?> job) {
    span.setAttribute(Conventions.MESSAGE_ID, Long.toString(job.id()))
        .setAttribute(Conventions.WORKFLOW, Long.toString(job.workflowId()))
        .setAttribute(Conventions.ATTEMPT, job.attempt());
    job.message()
        .ifPresent(
            message ->
                span.setAttribute(Conventions.TOPIC, message.topic())
                    .setAttribute(Conventions.POSITION, message.position()));
  }

  private static SpanContext spanOf(Context context) {
    return Span.fromContext(context).getSpanContext();
  }
}
