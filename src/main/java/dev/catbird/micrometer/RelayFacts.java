package dev.catbird.micrometer;

import dev.catbird.relay.Relay;
import dev.catbird.relay.RelayStatus;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.Map;

/** Reads how a relay's source stands, as the values of gauges. */
record RelayFacts(Relay relay, Tags tags) {
  Map<Series, Number> read() {
    RelayStatus status = relay.status();
    // A relay has at least one queue, named relay:<source>:<publisher>.
    String queue = status.publishers().values().iterator().next().name();
    Tags named =
        tags.and("source", queue.substring(queue.indexOf(':') + 1, queue.lastIndexOf(':')));
    Map<Series, Number> values = new HashMap<>();
    values.put(new Series(Metric.RELAY_BACKLOG, named), status.backlog().value());
    status
        .replicationLag()
        .ifPresent(lag -> values.put(new Series(Metric.RELAY_REPLICATION_LAG, named), lag));
    return values;
  }
}
