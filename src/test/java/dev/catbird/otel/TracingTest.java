package dev.catbird.otel;

import static io.opentelemetry.api.common.AttributeKey.longKey;
import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.error.HandlerTimeoutException;
import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.stream.Subscription;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.baggage.propagation.W3CBaggagePropagator;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.opentelemetry.context.propagation.TextMapSetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TracingTest extends DatabaseFixture {
  private static final JobType<String> SEND =
      Queue.named("mail").jobType("send", String.class).withBackoff(Backoff.fixed(Duration.ZERO));
  private static final JobType<String> LOG = Queue.named("audit").jobType("log", String.class);

  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();
  private final OpenTelemetrySdk sdk =
      OpenTelemetrySdk.builder()
          .setTracerProvider(
              SdkTracerProvider.builder()
                  .addSpanProcessor(SimpleSpanProcessor.create(exporter))
                  .build())
          .setPropagators(
              ContextPropagators.create(
                  TextMapPropagator.composite(
                      W3CTraceContextPropagator.getInstance(), W3CBaggagePropagator.getInstance())))
          .build();
  private final CatbirdTracing tracing = CatbirdTracing.create(sdk);
  private Catbird traced;

  @BeforeEach
  void instrument() {
    traced = newTraced();
  }

  @Test
  void everyAttemptIsAChildOfTheEnqueueAndDescribedByTheConventions() {
    SpanContext request = request(() -> traced.enqueue(SEND, "x"));
    db.start(
        runtime()
            .handle(
                SEND,
                job -> {
                  if (job.attempt() == 1) {
                    throw new IOException("refused");
                  }
                  sdk.getTracer("test").spanBuilder("smtp").startSpan().end();
                }));

    SpanData enqueue = span("enqueue mail");
    List<SpanData> attempts = spans("process mail", 2);
    assertThat(enqueue.getParentSpanContext()).isEqualTo(request);
    assertThat(enqueue.getKind()).isEqualTo(SpanKind.PRODUCER);
    assertThat(text(enqueue, "messaging.operation.type")).isEqualTo("send");
    assertThat(attempts)
        .allSatisfy(
            attempt -> {
              assertChild(attempt, enqueue);
              assertThat(links(attempt)).containsExactly(enqueue.getSpanId());
              assertThat(attempt.getKind()).isEqualTo(SpanKind.CONSUMER);
              assertThat(text(attempt, "messaging.system")).isEqualTo("catbird");
              assertThat(text(attempt, "messaging.operation.type")).isEqualTo("process");
              assertThat(text(attempt, "messaging.destination.name")).isEqualTo("mail");
              assertThat(text(attempt, "messaging.catbird.job.type")).isEqualTo("send");
              assertThat(text(attempt, "messaging.message.id"))
                  .isNotNull()
                  .isEqualTo(text(enqueue, "messaging.message.id"));
            })
        .extracting(attempt -> number(attempt, "messaging.catbird.job.attempt"))
        .containsExactly(1L, 2L);
    assertThat(attempts)
        .extracting(attempt -> attempt.getStatus().getStatusCode())
        .containsExactly(StatusCode.ERROR, StatusCode.UNSET);
    assertThat(text(attempts.get(0), "error.type")).isEqualTo("java.io.IOException");
    assertChild(span("smtp"), attempts.get(1));
  }

  @Test
  void aTraceRunsThroughAChildAMessageATriggerAndConsumers() {
    JobType<String> thumbnail = Queue.named("images").jobType("thumbnail", String.class);
    db.start(
        runtime()
            .handle(SEND, job -> job.enqueue(LOG, "x"))
            .handleInTransaction(LOG, (job, tx) -> job.publish("logged.7", "x"))
            .trigger(Subscription.fromOldest("trigger", "#"), thumbnail)
            .handle(thumbnail, job -> {})
            .consume(Subscription.fromOldest("plain", "#"), messages -> {})
            .consumeInTransaction(Subscription.fromOldest("totals", "#"), (messages, tx) -> {})
            .consumeByKey(Subscription.fromOldest("crm", "#"), message -> {}));

    traced.enqueue(SEND, "x");

    SpanData child = span("process audit");
    assertChild(child, span("process mail"));
    assertThat(text(child, "messaging.message.conversation_id"))
        .isEqualTo(text(span("enqueue mail"), "messaging.message.id"));
    for (String name : List.of("images", "plain", "totals", "by-key:crm")) {
      assertChild(span("process " + name), child);
    }
    assertThat(text(span("process images"), "messaging.catbird.message.topic"))
        .isEqualTo("logged.7");
    assertThat(text(span("process plain"), "messaging.destination.subscription.name"))
        .isEqualTo("plain");
  }

  @Test
  void aBatchOfSeveralOriginsLinksToEachAndHasNoParent() {
    request(() -> traced.enqueueAll(List.of(SEND.job("a"), SEND.job("b"))));
    request(() -> traced.enqueue(SEND, "c"));
    request(() -> traced.publish("news", 1));
    request(() -> traced.publish("news", 2));

    db.start(
        runtime()
            .handleBatch(SEND, jobs -> {})
            .consume(Subscription.fromOldest("reader", "#"), messages -> {}));

    SpanData batch = span("process mail");
    assertThat(batch.getParentSpanContext().isValid()).isFalse();
    assertThat(number(batch, "messaging.batch.message_count")).isEqualTo(3);
    assertThat(links(batch)).isEqualTo(ids(spans("enqueue mail", 2)));
    assertThat(links(span("process reader"))).isEqualTo(ids(spans("publish", 2)));
  }

  @Test
  void aGraphOverTwoQueuesHasOneSpanWithNoDestination() {
    db.start(runtime().handleBatch(SEND, jobs -> {}).handle(LOG, job -> {}));

    traced.enqueueGraph(
        JobGraph.builder().add("a", SEND.job("a")).add("b", LOG.job("b"), "a").build());

    SpanData enqueue = span("enqueue");
    assertThat(text(enqueue, "messaging.destination.name")).isNull();
    assertThat(number(enqueue, "messaging.batch.message_count")).isEqualTo(2);
    assertChild(span("process mail"), enqueue);
    assertChild(span("process audit"), enqueue);
  }

  @Test
  void aDecisionNotToSampleAndBaggageReachTheHandler() {
    SpanContext unsampled =
        SpanContext.create(
            "1".repeat(32), "2".repeat(16), TraceFlags.getDefault(), TraceState.getDefault());
    Context.root()
        .with(Span.wrap(unsampled))
        .with(Baggage.builder().put("tenant", "north").build())
        .wrap(
            () -> {
              traced.enqueue(SEND, "x");
            })
        .run();
    CompletableFuture<Context> seen = new CompletableFuture<>();

    CatbirdRuntime runtime =
        db.start(runtime().handle(SEND, job -> seen.complete(Context.current())));

    assertThat(Span.fromContext(seen.join()).getSpanContext().getTraceId())
        .isEqualTo(unsampled.getTraceId());
    assertThat(Baggage.fromContext(seen.join()).getEntryValue("tenant")).isEqualTo("north");
    runtime.close();
    assertThat(exporter.getFinishedSpanItems()).isEmpty();
  }

  @Test
  void aJobWithNoContextOrABrokenOneBeginsATrace() {
    catbird().enqueue(SEND.job("x").withHeader("traceparent", "nonsense"));
    request(
        () -> traced.saveSchedule(Schedule.every("hourly", Duration.ofHours(1), SEND.job("x"))));
    db.advanceClock(Duration.ofHours(1));

    db.start(runtime().handle(SEND, job -> {}));

    assertThat(spans("process mail", 2)).noneMatch(span -> span.getParentSpanContext().isValid());
  }

  @Test
  void aSnoozeIsNoErrorAndARetryAtATimeHasItsCause() {
    AtomicInteger calls = new AtomicInteger();
    traced.enqueue(SEND, "x");
    db.start(
        runtime()
            .handle(
                SEND,
                job -> {
                  throw switch (calls.incrementAndGet()) {
                    case 1 -> job.snooze(Duration.ZERO);
                    case 2 -> job.retryAt(job.dueAt(), new IOException());
                    default -> job.discard();
                  };
                }));

    assertThat(spans("process mail", 3))
        .extracting(span -> text(span, "error.type"))
        .containsExactly(null, "java.io.IOException", null);
  }

  @Test
  void errorsAreRecordedWithoutThePayloadsThatTheyQuote() {
    assertThatIllegalArgumentException().isThrownBy(() -> traced.publish("news", new Object()));
    assertThat(span("publish").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    catbird().publish("news", "hunter2");

    db.start(
        runtime()
            .consume(
                Subscription.fromOldest("reader", "#")
                    .withBackoff(Duration.ofHours(1), Duration.ofHours(1)),
                messages -> messages.get(0).payload(Integer.class)));

    assertThat(
            span("process reader")
                .getEvents()
                .get(0)
                .getAttributes()
                .get(stringKey("exception.stacktrace")))
        .contains("cannot be read as java.lang.Integer")
        .doesNotContain("hunter2");
  }

  @Test
  void aPulledJobCarriesTheContextOfItsEnqueue() {
    traced.enqueue(SEND, "x");
    Job<String> job = catbird().pull(SEND).pop(1).get(0);

    assertThat(Span.fromContext(tracing.contextOf(job.headers())).getSpanContext().getSpanId())
        .isEqualTo(span("enqueue mail").getSpanId());
  }

  @Test
  void pulledJobsAreProcessedInSpansOfTheirOwnOrigins() throws Exception {
    traced.enqueueAll(List.of(SEND.job("a"), SEND.job("b")));
    traced.enqueue(SEND, "c");
    List<Job<String>> jobs = catbird().pull(SEND).claim(3, Duration.ofMinutes(1));

    tracing.process(jobs.get(0), () -> {});
    tracing.process(jobs.get(1), () -> {});
    assertThatIOException()
        .isThrownBy(
            () ->
                tracing.process(
                    jobs.get(2),
                    () -> {
                      throw new IOException();
                    }));
    tracing.processAll(List.of(), () -> {});
    tracing.processAll(jobs, () -> {});

    List<String> origins = ids(spans("enqueue mail", 2));
    List<SpanData> spans = spans("process mail", 4);
    assertThat(spans.subList(0, 3))
        .extracting(SpanData::getParentSpanId)
        .containsExactly(origins.get(0), origins.get(0), origins.get(1));
    assertThat(text(spans.get(2), "error.type")).isEqualTo("java.io.IOException");
    assertThat(links(spans.get(3))).isEqualTo(origins);
  }

  @Test
  void errorsThatAreNotThrownAreRecordedToo() {
    JobType<String> once = SEND.withMaxAttempts(1);
    JobType<String> slow = LOG.withMaxAttempts(1).withTimeout(Duration.ofMillis(50));
    traced.enqueueAll(List.of(once.job("a"), once.job("b"), once.job("c"), slow.job("d")));

    db.start(
        runtime()
            .handle(slow, job -> new CountDownLatch(1).await())
            .handleBatch(
                once,
                jobs -> {
                  jobs.get(0).endWith(new IOException("refused"));
                  jobs.get(1).endWith(jobs.get(1).discard());
                }));

    assertThat(span("process mail").getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(span("process mail").getEvents())
        .extracting(event -> event.getAttributes().get(stringKey("exception.message")))
        .containsExactly("refused");
    assertThat(text(span("process audit"), "error.type"))
        .isEqualTo(HandlerTimeoutException.class.getName());
  }

  @Test
  void tooMuchBaggageIsLeftBehindAndFailsNoEnqueue() {
    TextMapPropagator both =
        TextMapPropagator.composite(
            W3CTraceContextPropagator.getInstance(), new UnlimitedBaggage());
    Catbird sender =
        db.closeLater(
            CatbirdTracing.create(OpenTelemetry.propagating(ContextPropagators.create(both)))
                .instrument(Catbird.builder(db.pool()).withSchema(db.schema()))
                .build());
    Baggage heavy = Baggage.builder().put("note", "x".repeat(20_000)).build();

    request(
        () -> Context.current().with(heavy).wrapSupplier(() -> sender.enqueue(SEND, "x")).get());

    assertThat(catbird().pull(SEND).pop(1).get(0).headers()).containsOnlyKeys("traceparent");
  }

  @Test
  void anSdkWithoutPropagatorsIsPointedOut() {
    CatbirdTracing.create(OpenTelemetrySdk.builder().build());
    assertThat(db.logs().warnings()).singleElement().asString().contains("setPropagators");
  }

  /** As the formats with a header for each entry are. */
  private static final class UnlimitedBaggage implements TextMapPropagator {
    @Override
    public Collection<String> fields() {
      return List.of();
    }

    @Override
    public <C> void inject(Context context, C carrier, TextMapSetter<C> setter) {
      Baggage.fromContext(context)
          .forEach((name, entry) -> setter.set(carrier, name, entry.getValue()));
    }

    @Override
    public <C> Context extract(Context context, C carrier, TextMapGetter<C> getter) {
      return context;
    }
  }

  private Catbird newTraced() {
    catbird();
    return db.closeLater(
        tracing.instrument(Catbird.builder(db.pool()).withSchema(db.schema())).build());
  }

  /** On another Catbird, so that a context can have come only through the database. */
  private RuntimeBuilder runtime() {
    return tracing.instrument(newTraced().runtime());
  }

  private SpanContext request(Runnable work) {
    Span span = sdk.getTracer("test").spanBuilder("request").startSpan();
    Context.root().with(span).wrap(work).run();
    span.end();
    return span.getSpanContext();
  }

  private SpanData span(String name) {
    return spans(name, 1).get(0);
  }

  private List<SpanData> spans(String name, int count) {
    Wait.untilAsserted(() -> assertThat(finished(name)).as(name).hasSize(count));
    return finished(name);
  }

  private List<SpanData> finished(String name) {
    return exporter.getFinishedSpanItems().stream()
        .filter(span -> span.getName().equals(name))
        .toList();
  }

  private static void assertChild(SpanData child, SpanData parent) {
    assertThat(child.getTraceId()).isEqualTo(parent.getTraceId());
    assertThat(child.getParentSpanId()).isEqualTo(parent.getSpanId());
  }

  private static List<String> links(SpanData span) {
    return span.getLinks().stream().map(link -> link.getSpanContext().getSpanId()).toList();
  }

  private static List<String> ids(List<SpanData> spans) {
    return spans.stream().map(SpanData::getSpanId).toList();
  }

  private static String text(SpanData span, String key) {
    return span.getAttributes().get(stringKey(key));
  }

  private static Long number(SpanData span, String key) {
    return span.getAttributes().get(longKey(key));
  }
}
