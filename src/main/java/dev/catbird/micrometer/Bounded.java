package dev.catbird.micrometer;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Meters by the value of their tags, made at first use. Past a limit, new values share one. */
final class Bounded<K, M> {
  static final int LIMIT = 500;
  static final String OTHER = "(other)";

  private final Map<K, M> meters = new ConcurrentHashMap<>();
  private final K other;
  private final Function<K, M> register;

  Bounded(K other, Function<K, M> register) {
    this.other = other;
    this.register = register;
  }

  static <M> Bounded<String, M> byName(Function<String, M> register) {
    return new Bounded<>(OTHER, register);
  }

  static Bounded<String, Counter> counters(MeterRegistry registry, Metric metric, String tag) {
    return byName(value -> metric.counter(registry, Tags.of(tag, value)));
  }

  /** A tag with few values, however many attempts there are. */
  static Tags attempt(int number) {
    return Tags.of("attempt", number > 10 ? "11+" : Integer.toString(number));
  }

  M get(K key) {
    M found = meters.get(key);
    return found != null
        ? found
        : meters.computeIfAbsent(meters.size() < LIMIT ? key : other, register);
  }
}
