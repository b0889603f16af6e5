package dev.catbird.otel;

import dev.catbird.internal.worker.JobFacts;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each call of a handler or consumer a span, joined to where its work came from. */
final class ProcessSpans implements JobInterceptor {
  /** Each costs a stack trace as text, and a batch may have a thousand. */
  private static final int MOST_ERRORS = 10;

  private final Tracer tracer;
  private final Propagation propagation;
  private final Map<List<String>, Template> templates = new ConcurrentHashMap<>();

  // The jobs of one call come in a row, and reading their headers is most of a span's cost. Not
  // volatile: an Origin is immutable, and any thread's will do.
  private Origin latest = new Origin(job -> false, Context.root());

  private record Origin(Predicate<Job<?>> isOf, Context context) {}

  /** What all spans of one handler have in common, and what a sampler sees of them. */
  private record Template(String name, Attributes attributes) {}

  ProcessSpans(Tracer tracer, Propagation propagation) {
    this.tracer = tracer;
    this.propagation = propagation;
  }

  @Override
  public void intercept(Job<?> job, Chain chain) throws Exception {
    Context origin = originOf(job);
    process(
        builder(template(job.type())),
        origin,
        span -> describe(span.addLink(spanOf(origin)), job),
        List.of(job),
        chain);
  }

  @Override
  public void interceptBatch(List<? extends Job<?>> jobs, Chain chain) throws Exception {
    processBatch(
        template(jobs.get(0).type()),
        jobs.size(),
        jobs.stream().map(this::originOf),
        span -> describe(span, jobs.get(0)),
        jobs,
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
        messages.stream().map(Message::headers).distinct().map(propagation::contextOf),
        span ->
            span.setAttribute(Conventions.DESTINATION, first.topic())
                .setAttribute(Conventions.MESSAGE_ID, Long.toString(first.id()))
                .setAttribute(Conventions.POSITION, first.position()),
        List.of(),
        chain);
  }

  private Context originOf(Job<?> job) {
    Origin origin = latest;
    if (!origin.isOf.test(job)) {
      origin = new Origin(JobFacts.sameHeadersAs(job), propagation.contextOf(job.headers()));
      latest = origin;
    }
    return origin.context;
  }

  /** A span has one parent, so a batch of several origins begins a trace, and links to each. */
  private void processBatch(
      Template template,
      int size,
      Stream<Context> contexts,
      Consumer<Span> ifAlone,
      List<? extends Job<?>> jobs,
      Chain chain)
      throws Exception {
    List<Context> origins = contexts.toList();
    List<SpanContext> spans = origins.stream().map(ProcessSpans::spanOf).distinct().toList();
    SpanBuilder builder = builder(template).setAttribute(Conventions.BATCH_SIZE, (long) size);
    spans.forEach(builder::addLink);
    process(
        builder,
        spans.size() == 1 ? origins.get(0) : Context.root(),
        size == 1 ? ifAlone : span -> {},
        jobs,
        chain);
  }

  private SpanBuilder builder(Template template) {
    return tracer
        .spanBuilder(template.name)
        .setSpanKind(SpanKind.CONSUMER)
        .setAllAttributes(template.attributes);
  }

  private static void process(
      SpanBuilder builder,
      Context parent,
      Consumer<Span> describe,
      List<? extends Job<?>> jobs,
      Chain chain)
      throws Exception {
    Span span = builder.setParent(parent).startSpan();
    Throwable thrown = null;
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
    } catch (Exception | Error e) {
      thrown = e;
      throw e;
    } finally {
      if (span.isRecording()) {
        errors(jobs, thrown).forEach(error -> Conventions.fail(span, error));
      }
      span.end();
    }
  }

  /** As for a job's outcome, a timeout or {@code endWith} counts in place of what was thrown. */
  private static Stream<Throwable> errors(List<? extends Job<?>> jobs, @Nullable Throwable thrown) {
    Stream<Throwable> endings =
        jobs.isEmpty()
            ? Stream.ofNullable(thrown)
            : jobs.stream()
                .flatMap(
                    job -> {
                      Throwable own = JobFacts.overridingError(job);
                      return Stream.ofNullable(own == null ? thrown : own);
                    });
    // To snooze or discard is no error. A retry at a given time has one as its cause.
    return endings
        .flatMap(e -> Stream.ofNullable(e instanceof Redirect ? e.getCause() : e))
        .distinct()
        .limit(MOST_ERRORS);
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
