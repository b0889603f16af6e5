package dev.catbird.cli;

import dev.catbird.job.Backoff;
import dev.catbird.relay.Route;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A {@code delivery} section: the file's, or a publisher's own on top of that. */
record DeliveryConfig(
    int workers,
    int maxRetries,
    Duration initialBackoff,
    Duration maxBackoff,
    boolean holdAfterDeadLetter) {
  static final List<String> KEYS =
      List.of("workers", "max_retries", "initial_backoff", "max_backoff", "hold_after_dead_letter");
  static final List<String> SHARED_KEYS =
      Stream.concat(KEYS.stream(), Stream.of("dead_letter_table")).toList();

  static final DeliveryConfig DEFAULTS =
      new DeliveryConfig(10, 19, Duration.ofSeconds(1), Duration.ofHours(6), false);

  DeliveryConfig with(Section keys) {
    DeliveryConfig changed =
        new DeliveryConfig(
            keys.optional("workers").map(count -> count.number(1, 1000)).orElse(workers),
            keys.optional("max_retries").map(count -> count.number(0, 10_000)).orElse(maxRetries),
            keys.optional("initial_backoff").map(Setting::duration).orElse(initialBackoff),
            keys.optional("max_backoff").map(Setting::duration).orElse(maxBackoff),
            keys.optional("hold_after_dead_letter").map(Setting::flag).orElse(holdAfterDeadLetter));
    keys.optional("initial_backoff")
        .ifPresent(
            first -> first.checked(() -> Backoff.exponential(first.duration(), first.duration())));
    if (changed.maxBackoff.compareTo(changed.initialBackoff) < 0) {
      throw keys.optional("max_backoff")
          .orElseGet(() -> keys.required("initial_backoff"))
          .error(
              "max_backoff is %s and must be at least initial_backoff, which is %s."
                  .formatted(
                      Times.format(changed.maxBackoff), Times.format(changed.initialBackoff)));
    }
    return changed;
  }

  Route applyTo(Route route) {
    Route changed =
        route
            .withConcurrency(workers)
            .withMaxAttempts(maxRetries + 1)
            .withBackoff(Backoff.exponential(initialBackoff, maxBackoff));
    return holdAfterDeadLetter ? changed.withHoldAfterDeadLetter() : changed;
  }
}
