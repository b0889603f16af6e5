package dev.catbird.micrometer;

import dev.catbird.relay.Event;
import dev.catbird.relay.RelayListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;

/** Counts and times a relay's events. {@link RuntimeMeters} has the jobs that carry them. */
final class RelayMeters implements RelayListener {
  private final MeterRegistry registry;
  private final Bounded<String, Counter> taken;
  private final Bounded<String, Counter> walMessages;
  private final Bounded<String, Publisher> publishers;

  private record Publisher(
      Tags tags, Counter succeeded, Counter failed, Counter deadLetters, Timer duration) {
    Publisher(MeterRegistry registry, Tags tags) {
      this(
          tags,
          Metric.RELAY_PUBLISHED.counter(registry, tags.and("outcome", "success")),
          Metric.RELAY_PUBLISHED.counter(registry, tags.and("outcome", "error")),
          Metric.RELAY_DEAD_LETTERS.counter(registry, tags),
          Metric.RELAY_PUBLISH_DURATION.timer(registry, tags));
    }
  }

  RelayMeters(MeterRegistry registry) {
    this.registry = registry;
    this.taken = Bounded.counters(registry, Metric.RELAY_TAKEN, "result");
    this.walMessages = Bounded.counters(registry, Metric.RELAY_WAL_MESSAGES, "type");
    this.publishers = Bounded.byName(name -> new Publisher(registry, Tags.of("publisher", name)));
  }

  @Override
  public void onTaken(int events, int unrouted) {
    taken.get("routed").increment(events - unrouted);
    taken.get("unrouted").increment(unrouted);
  }

  @Override
  public void onPublished(String publisher, Event event, Duration took) {
    Publisher meters = publishers.get(publisher);
    meters.duration.record(took);
    meters.succeeded.increment();
  }

  @Override
  public void onPublishFailed(String publisher, Event event, Exception error, Duration took) {
    Publisher meters = publishers.get(publisher);
    meters.duration.record(took);
    meters.failed.increment();
  }

  @Override
  public void onEventRetry(String publisher, int attempt) {
    Tags tags = publishers.get(publisher).tags.and(Bounded.attempt(attempt));
    Metric.RELAY_RETRIES.counter(registry, tags).increment();
  }

  @Override
  public void onDeadLetter(String publisher) {
    publishers.get(publisher).deadLetters.increment();
  }

  @Override
  public void onWalMessage(String type) {
    walMessages.get(type).increment();
  }
}
