package dev.catbird.spring;

import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The properties under {@code catbird.queues.<name>}, which override the queue's declaration. */
record QueueProperties(
    @Nullable Integer concurrency,
    @Nullable Duration claimDuration,
    @Nullable Duration retention,
    @Nullable Duration failedRetention,
    @Nullable Integer globalConcurrency,
    @Nullable Integer keyConcurrency,
    @Nullable RateLimit rateLimit) {

  record RateLimit(int jobs, @DefaultValue("1s") Duration period) {}

  Queue applyTo(Queue declared) {
    Queue queue = with(declared, concurrency, Queue::withConcurrency);
    queue = with(queue, claimDuration, Queue::withClaimDuration);
    queue = with(queue, retention, Queue::withRetention);
    queue = with(queue, failedRetention, Queue::withFailedRetention);
    queue = with(queue, globalConcurrency, Queue::withGlobalConcurrency);
    queue = with(queue, keyConcurrency, Queue::withKeyConcurrency);
    return with(queue, rateLimit, (q, limit) -> q.withRateLimit(limit.jobs(), limit.period()));
  }

  private static <T> Queue with(Queue queue, @Nullable T value, BiFunction<Queue, T, Queue> set) {
    return value == null ? queue : set.apply(queue, value);
  }
}
