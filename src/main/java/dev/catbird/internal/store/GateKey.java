package dev.catbird.internal.store;

import dev.catbird.job.NewJob;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job's key as the gate sees it, with a first letter for its kind. */
final class GateKey {
  static final char ORDERING = 'o';
  static final char CONCURRENCY = 'c';
  private static final char UNIQUE = 'u';

  /** Between a type's name, which holds no control character, and a unique key. */
  private static final char SEPARATOR = 31;

  private GateKey() {}

  /** A unique key is one too, so that a job runs after its twin and not beside it. */
  static @Nullable String of(NewJob<?> job) {
    if (job.orderingKey().isPresent()) {
      return ORDERING + job.orderingKey().get();
    }
    if (job.concurrencyKey().isPresent()) {
      return CONCURRENCY + job.concurrencyKey().get();
    }
    return job.uniqueKey().isPresent()
        ? UNIQUE + job.type().name() + SEPARATOR + job.uniqueKey().get()
        : null;
  }

  /** The key as the user gave it. */
  static String text(String stored) {
    return stored.substring(stored.charAt(0) == UNIQUE ? stored.indexOf(SEPARATOR) + 1 : 1);
  }

  static Optional<String> text(@Nullable String stored, char kind) {
    return Optional.ofNullable(stored).filter(key -> key.charAt(0) == kind).map(GateKey::text);
  }
}
