package dev.catbird.dashboard.internal;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A costly read that all visitors share. One reads at a time, and the others take the last value.
 */
final class Shared<T> {
  private static final Duration LEAST_REST = Duration.ofSeconds(2);
  private static final Duration MOST_REST = Duration.ofSeconds(30);
  private static final int REST_PER_WORK = 20;

  private record Entry<T>(T value, long version, long expires) {}

  private final Supplier<T> read;
  private final ReentrantLock reading = new ReentrantLock();
  private final AtomicLong version = new AtomicLong();
  private volatile @Nullable Entry<T> last;

  Shared(Supplier<T> read) {
    this.read = read;
  }

  /** How long to leave the database alone after work that began at this {@code nanoTime}. */
  static Duration restAfter(long began) {
    long rest = (System.nanoTime() - began) * REST_PER_WORK;
    return Duration.ofNanos(Math.max(LEAST_REST.toNanos(), Math.min(MOST_REST.toNanos(), rest)));
  }

  T get() {
    Entry<T> entry = current(reading.isLocked() ? MOST_REST : Duration.ZERO);
    if (entry != null) {
      return entry.value();
    }
    reading.lock();
    try {
      entry = current(Duration.ZERO);
      if (entry == null) {
        long began = System.nanoTime();
        long seen = version.get();
        T value = read.get();
        entry = new Entry<>(value, seen, System.nanoTime() + restAfter(began).toNanos());
        last = entry;
      }
      return entry.value();
    } finally {
      reading.unlock();
    }
  }

  /** Also drops what a read under way will find. */
  void forget() {
    version.incrementAndGet();
  }

  private @Nullable Entry<T> current(Duration grace) {
    Entry<T> entry = last;
    return entry != null
            && entry.version() == version.get()
            && System.nanoTime() - entry.expires() < grace.toNanos()
        ? entry
        : null;
  }
}
