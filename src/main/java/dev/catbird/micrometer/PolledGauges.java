package dev.catbird.micrometer;

import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Supervisor;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Gauges whose values a thread of their own reads from the database, so that a scrape runs no query
 * and cannot hang. Gauges come and go with what is read.
 */
final class PolledGauges {
  private static final int INTERVALS_UNTIL_STALE = 4;

  private final MeterRegistry registry;
  private final long interval;
  private final Supplier<Map<Series, Number>> read;
  private final Supervisor supervisor = new Supervisor((part, error) -> {});
  private final Loop loop = supervisor.loop("metrics", this::step);
  private volatile Reading latest = new Reading(Map.of(), System.nanoTime(), 0);

  // Guarded by this.
  private final Map<Series, Gauge> gauges = new HashMap<>();
  private boolean closed;

  private record Reading(Map<Series, Number> values, long at, long took) {}

  PolledGauges(MeterRegistry registry, Duration interval, Supplier<Map<Series, Number>> read) {
    this.registry = registry;
    this.interval = interval.toNanos();
    this.read = read;
  }

  void start() {
    loop.start();
  }

  /** The seconds since the last reading, or since this was made. */
  double age() {
    return (System.nanoTime() - latest.at) / (double) TimeUnit.SECONDS.toNanos(1);
  }

  synchronized void close() {
    closed = true;
    loop.stop();
    gauges.values().forEach(registry::remove);
  }

  private long step() {
    long start = System.nanoTime();
    try {
      Map<Series, Number> values = read.get();
      long now = System.nanoTime();
      latest = new Reading(values, now, now - start);
      register(values);
    } catch (RuntimeException e) {
      // Not left to the loop, whose quick retries would press on a database that is in trouble.
      supervisor.report("reading of gauges", e);
    }
    return interval;
  }

  private synchronized void register(Map<Series, Number> values) {
    if (closed) {
      return;
    }
    gauges.forEach(
        (series, gauge) -> {
          if (!values.containsKey(series)) {
            registry.remove(gauge);
          }
        });
    gauges.keySet().retainAll(values.keySet());
    for (Series series : values.keySet()) {
      gauges.computeIfAbsent(series, s -> s.metric().gauge(registry, s.tags(), () -> value(s)));
    }
  }

  /** An old value would show a queue at rest while the database is away. */
  private Number value(Series series) {
    Reading reading = latest;
    long age = System.nanoTime() - reading.at;
    return age / INTERVALS_UNTIL_STALE > interval + reading.took
        ? Double.NaN
        : reading.values.getOrDefault(series, Double.NaN);
  }
}
