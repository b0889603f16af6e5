package dev.catbird.micrometer;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The catalogue: every meter that this package registers. */
enum Metric {
  JOBS_ENQUEUED("jobs.enqueued", "Jobs that this process enqueued"),
  MESSAGES_PUBLISHED("messages.published", "Messages that this process published"),
  SEND_DURATION("send.duration", "How long calls that enqueue or publish took"),

  JOBS_ACTIVE("jobs.active", "Jobs whose handlers are running in this process"),
  JOBS_WAIT("jobs.wait", "How long jobs had been due when their handlers started"),
  JOBS_DURATION("jobs.duration", "How long handlers ran"),
  JOBS_PROCESSED("jobs.processed", "Attempts that ended in this process"),
  JOBS_RETRIES("jobs.retries", "Attempts that failed and will be followed by another"),

  CONSUMER_MESSAGES("consumer.messages", "Messages that were consumed in this process"),
  CONSUMER_DURATION("consumer.duration", "How long batches took that were acknowledged"),
  CONSUMER_FAILURES("consumer.failures", "Batches that failed and will come again"),

  ERRORS("errors", "Errors that parts of a runtime met"),
  RUNTIMES("runtimes", "Runtimes in this process"),
  LOOPS_FAILING("loops.failing", "Background loops in this process whose last turn failed"),

  QUEUE_JOBS("queue.jobs", "Jobs that are stored"),
  QUEUE_LAG("queue.lag", "How long the oldest ready job has been due", "seconds"),
  QUEUE_PAUSED("queue.paused", "1 if the queue is paused"),
  QUEUE_PROCESSES("queue.processes", "Live processes that serve the queue"),
  STREAM_POSITION("stream.position", "The position of the newest message"),
  SUBSCRIPTION_LAG("subscription.lag", "Messages after the subscription's position"),
  SUBSCRIPTION_FAILURES("subscription.failures", "How often in a row the consumer has failed"),
  SUBSCRIPTION_HELD("subscription.held", "1 if a live process holds the subscription"),
  MONITOR_AGE("monitor.age", "Time since the gauges were last read from the database", "seconds"),

  RELAY_TAKEN("relay.taken", "Events that this process took from an outbox"),
  RELAY_PUBLISHED("relay.published", "Events that were handed to a publisher"),
  RELAY_PUBLISH_DURATION("relay.publish.duration", "How long an event's publisher took"),
  RELAY_RETRIES("relay.retries", "Deliveries that failed and will be tried again"),
  RELAY_DEAD_LETTERS("relay.dead.letters", "Events that became dead letters"),
  RELAY_WAL_MESSAGES("relay.wal.messages", "Messages that logical replication sent"),
  RELAY_BACKLOG("relay.backlog", "Events that wait in the source"),
  RELAY_REPLICATION_LAG("relay.replication.lag", "WAL that the slot has yet to confirm", "bytes");

  // Few and fixed: Micrometer's own histogram has some seventy buckets for each timer.
  private static final Duration[] BUCKETS =
      LongStream.of(1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 60_000, 600_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final String id;
  private final String description;
  private final @Nullable String unit;

  Metric(String name, String description) {
    this(name, description, null);
  }

  Metric(String name, String description, @Nullable String unit) {
    this.id = "catbird." + name;
    this.description = description;
    this.unit = unit;
  }

  String id() {
    return id;
  }

  Counter counter(MeterRegistry registry, Tags tags) {
    return Counter.builder(id).description(description).tags(tags).register(registry);
  }

  Timer timer(MeterRegistry registry, Tags tags) {
    return Timer.builder(id)
        .description(description)
        .tags(tags)
        .serviceLevelObjectives(BUCKETS)
        .register(registry);
  }

  Gauge gauge(MeterRegistry registry, Tags tags, Supplier<Number> value) {
    return Gauge.builder(id, value)
        .description(description)
        .baseUnit(unit)
        .tags(tags)
        .register(registry);
  }
}
