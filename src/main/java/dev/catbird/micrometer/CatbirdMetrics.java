package dev.catbird.micrometer;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.runtime.Internals;
import dev.catbird.relay.Relay;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Catbird's meters in a Micrometer registry. It is thread-safe: make one for each registry, and
 * pass each builder through it once. A scrape never runs a query.
 */
public final class CatbirdMetrics implements AutoCloseable {
  private final MeterRegistry registry;
  private final Duration refreshInterval;
  private final SendMeters sends;
  private final RuntimeMeters runtimes;
  private final RelayMeters relays;

  // Guarded by this.
  private final Map<String, SchemaGauges> schemas = new HashMap<>();
  private boolean closed;

  private CatbirdMetrics(MeterRegistry registry, Duration refreshInterval) {
    this.registry = registry;
    this.refreshInterval = refreshInterval;
    this.sends = new SendMeters(registry);
    this.runtimes = new RuntimeMeters(registry, sends);
    this.relays = new RelayMeters(registry);
  }

  /** Metrics whose gauges are read from the database every 15 seconds. */
  public static CatbirdMetrics create(MeterRegistry registry) {
    return create(registry, Duration.ofSeconds(15));
  }

  /** As {@link #create(MeterRegistry)}, with this rest between two readings: 10 ms at least. */
  public static CatbirdMetrics create(MeterRegistry registry, Duration refreshInterval) {
    return new CatbirdMetrics(
        Require.present("The registry", registry),
        Require.atLeast("The refresh interval", refreshInterval, Duration.ofMillis(10)));
  }

  /** Measures the enqueues and publishes of what this builds. Answers with the builder. */
  public Catbird.Builder instrument(Catbird.Builder builder) {
    return Require.present("The builder", builder).withInterceptor(sends);
  }

  /** Measures the jobs, consumers and errors of what this starts. Answers with the builder. */
  public RuntimeBuilder instrument(RuntimeBuilder builder) {
    return Require.present("The builder", builder).withListener(runtimes);
  }

  /** Measures a relay's events, and the jobs that carry them. Answers with the builder. */
  public Relay.Builder instrument(Relay.Builder builder) {
    return Require.present("The builder", builder).withListener(runtimes).withListener(relays);
  }

  /**
   * Adds gauges for the schema's queues and subscriptions, which a background thread reads until
   * {@link #close}, and for the health of the runtimes that this {@code Catbird} starts. Several
   * with one schema name share their gauges, and the database is read through the first.
   *
   * @throws IllegalStateException if these metrics have been closed
   */
  public synchronized void monitor(Catbird catbird) {
    gaugesOf(catbird).include(catbird);
  }

  /** As {@link #monitor(Catbird)} for a relay's schema, with its backlog and replication lag. */
  public synchronized void monitor(Relay relay) {
    gaugesOf(Require.present("The relay", relay).catbird()).include(relay);
  }

  /** Ends the monitoring and removes its gauges. Counters and timers stay, and go on. */
  @Override
  public synchronized void close() {
    closed = true;
    schemas.values().forEach(SchemaGauges::close);
    schemas.clear();
  }

  private SchemaGauges gaugesOf(Catbird catbird) {
    if (closed) {
      throw new IllegalStateException("These metrics have been closed.");
    }
    Installation installation = Internals.installationOf(Require.present("The Catbird", catbird));
    return schemas.computeIfAbsent(
        installation.database().schema().name(),
        name -> new SchemaGauges(registry, refreshInterval, installation, Tags.of("schema", name)));
  }
}
