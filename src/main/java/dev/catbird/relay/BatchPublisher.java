package dev.catbird.relay;

import java.util.List;
import java.util.Map;

/** A publisher to a system that takes many events in one round trip. */
@FunctionalInterface
public interface BatchPublisher extends Publisher {
  /**
   * Publishes up to 1,000 events, in any order: no two are of one aggregate. Throwing fails them
   * all.
   *
   * @return the events that failed, each with what {@link #publish} would have thrown
   */
  Map<Event, Exception> publishAll(List<Event> events) throws Exception;

  @Override
  @SuppressWarnings("FunctionalInterfaceMethodChanged") // One event is a batch of one.
  default void publish(Event event) throws Exception {
    Exception failure = publishAll(List.of(event)).get(event);
    if (failure != null) {
      throw failure;
    }
  }
}
