package dev.catbird.relaying;

import dev.catbird.relay.BatchPublisher;
import dev.catbird.relay.Event;
import dev.catbird.relay.Publisher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A user's own publisher, which keeps what its check lets through. */
final class Sink {
  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private volatile Publisher check = event -> {};

  void check(Publisher check) {
    this.check = check;
  }

  Publisher publisher(boolean inBatches) {
    return inBatches ? (BatchPublisher) this::takeAll : this::take;
  }

  List<Event> events() {
    return List.copyOf(events);
  }

  List<Arrival> arrivals() {
    return events.stream().map(Arrival::of).toList();
  }

  List<Integer> numbers(String aggregate) {
    return arrivals().stream()
        .filter(a -> a.aggregate().equals(aggregate))
        .map(Arrival::n)
        .toList();
  }

  private void take(Event event) throws Exception {
    check.publish(event);
    events.add(event);
  }

  private Map<Event, Exception> takeAll(List<Event> batch) {
    Map<Event, Exception> failures = new HashMap<>();
    // Backwards, since a batch may be published in any order.
    for (int i = batch.size() - 1; i >= 0; i--) {
      try {
        take(batch.get(i));
      } catch (Exception e) {
        failures.put(batch.get(i), e);
      }
    }
    return failures;
  }
}
