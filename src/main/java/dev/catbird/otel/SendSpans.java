package dev.catbird.otel;

import dev.catbird.job.Enqueued;
import dev.catbird.job.NewJob;
import dev.catbird.job.SendInterceptor;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** Gives each call that enqueues or publishes a span, and what it writes that span's context. */
record SendSpans(Tracer tracer, Propagation propagation) implements SendInterceptor {
  @Override
  public Map<String, String> headers() {
    return propagation.headersOf(Context.current());
  }

  @Override
  public List<Enqueued> enqueue(List<NewJob<?>> jobs, Supplier<List<Enqueued>> proceed) {
    AttributesBuilder attributes = Conventions.operation("enqueue", "send");
    Optional<String> queue = shared(jobs, job -> job.type().queue().name());
    queue.ifPresent(name -> attributes.put(Conventions.DESTINATION, name));
    shared(jobs, job -> job.type().name())
        .ifPresent(name -> attributes.put(Conventions.JOB_TYPE, name));
    Span span =
        start(queue.map(name -> "enqueue " + name).orElse("enqueue"), attributes, jobs.size());
    return send(span, proceed, Enqueued::id, Enqueued::duplicate);
  }

  /** Topics hold ids, so they stay out of the span's name, which backends group by. */
  @Override
  public List<Published> publish(List<NewMessage> messages, Supplier<List<Published>> proceed) {
    AttributesBuilder attributes = Conventions.operation("publish", "send");
    shared(messages, NewMessage::topic)
        .ifPresent(topic -> attributes.put(Conventions.DESTINATION, topic));
    Span span = start("publish", attributes, messages.size());
    return send(span, proceed, Published::id, Published::duplicate);
  }

  private Span start(String name, AttributesBuilder attributes, int size) {
    if (size > 1) {
      attributes.put(Conventions.BATCH_SIZE, size);
    }
    return tracer
        .spanBuilder(name)
        .setSpanKind(SpanKind.PRODUCER)
        .setAllAttributes(attributes.build())
        .startSpan();
  }

  private static <A> List<A> send(
      Span span, Supplier<List<A>> proceed, ToLongFunction<A> id, Predicate<A> duplicate) {
    try {
      List<A> answers = Context.current().with(span).wrapSupplier(proceed).get();
      if (span.isRecording()) {
        span.setAttribute(Conventions.DUPLICATES, answers.stream().filter(duplicate).count());
        if (answers.size() == 1) {
          span.setAttribute(Conventions.MESSAGE_ID, Long.toString(id.applyAsLong(answers.get(0))));
        }
      }
      return answers;
    } catch (RuntimeException | Error e) {
      Conventions.fail(span, e);
      throw e;
    } finally {
      span.end();
    }
  }

  /** The value that all have in common, if there is one. */
  private static <T> Optional<String> shared(List<T> all, Function<T, String> value) {
    return Optional.of(value.apply(all.get(0)))
        .filter(first -> all.stream().allMatch(each -> first.equals(value.apply(each))));
  }
}
