package dev.catbird.micrometer;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeHealth;
import dev.catbird.RuntimeHealth.State;
import dev.catbird.internal.client.Installation;
import dev.catbird.relay.Relay;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.stream.Stream;

/** The gauges of one schema: what is stored there, and the health of this process's runtimes. */
final class SchemaGauges {
  private final MeterRegistry registry;
  private final Duration interval;
  private final Tags tags;
  private final PolledGauges stored;
  private final List<Gauge> gauges = new ArrayList<>();
  private final Set<Catbird> catbirds = new CopyOnWriteArraySet<>();
  private final Map<Relay, PolledGauges> relays = new ConcurrentHashMap<>();

  SchemaGauges(MeterRegistry registry, Duration interval, Installation installation, Tags tags) {
    this.registry = registry;
    this.interval = interval;
    this.tags = tags;
    this.stored = new PolledGauges(registry, interval, new StoredFacts(installation, tags)::read);
    gauges.add(Metric.MONITOR_AGE.gauge(registry, tags, stored::age));
    gauges.add(
        Metric.LOOPS_FAILING.gauge(
            registry, tags, () -> health().mapToInt(health -> health.failures().size()).sum()));
    for (State state : List.of(State.RUNNING, State.PAUSED, State.STOPPING)) {
      gauges.add(
          Metric.RUNTIMES.gauge(
              registry,
              tags.and("state", state.name().toLowerCase(Locale.ROOT)),
              () -> health().filter(health -> health.state() == state).count()));
    }
    stored.start();
  }

  void include(Catbird catbird) {
    catbirds.add(catbird);
  }

  void include(Relay relay) {
    relays
        .computeIfAbsent(
            relay, key -> new PolledGauges(registry, interval, new RelayFacts(relay, tags)::read))
        .start();
  }

  void close() {
    relays.values().forEach(PolledGauges::close);
    stored.close();
    gauges.forEach(registry::remove);
  }

  private Stream<RuntimeHealth> health() {
    // A relay's health includes its runtime's, which must not count twice.
    List<Catbird> ofRelays = relays.keySet().stream().map(Relay::catbird).toList();
    return Stream.concat(
        relays.keySet().stream().map(Relay::health),
        catbirds.stream()
            .filter(catbird -> !ofRelays.contains(catbird))
            .flatMap(catbird -> catbird.runtimes().stream())
            .map(CatbirdRuntime::health));
  }
}
