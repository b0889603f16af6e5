package dev.catbird.relaying;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.relay.Event;
import dev.catbird.support.Wait;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** An event as it reached a receiver: number {@code n}, from 1, of its aggregate. */
record Arrival(String eventId, String aggregate, int n) {
  static Arrival of(String eventId, String aggregate, String payload) {
    return new Arrival(eventId, aggregate, Integer.parseInt(payload.replaceAll("\\D", "")));
  }

  static Arrival of(Event event) {
    return of(event.id().toString(), event.aggregateId(), event.payload());
  }

  /** A repeat is left out only if it has the first one's event id. */
  static Map<String, List<Integer>> firstByAggregate(Collection<Arrival> arrivals) {
    return arrivals.stream()
        .distinct()
        .collect(groupingBy(Arrival::aggregate, mapping(Arrival::n, toList())));
  }

  static void awaitAllInOrder(Callable<Collection<Arrival>> arrivals, int aggregates, int each)
      throws Exception {
    Wait.until(() -> arrivals.call().stream().distinct().count() >= (long) aggregates * each);
    List<Integer> all = IntStream.rangeClosed(1, each).boxed().toList();
    assertThat(firstByAggregate(arrivals.call()))
        .hasSize(aggregates)
        .allSatisfy((aggregate, numbers) -> assertThat(numbers).as(aggregate).isEqualTo(all));
  }
}
