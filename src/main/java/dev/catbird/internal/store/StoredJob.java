package dev.catbird.internal.store;

import dev.catbird.codec.Json;
import dev.catbird.job.NewJob;
import org.jspecify.annotations.Nullable;

/** A job's type and options as a schedule keeps them, as JSON. Durations are microseconds. */
public record StoredJob(
    StoredType type,
    int priority,
    @Nullable Long timeToLive,
    @Nullable String uniqueKey,
    @Nullable String orderingKey,
    @Nullable String concurrencyKey,
    Retries retries) {
  public static StoredJob of(NewJob<?> job) {
    return new StoredJob(
        StoredType.of(job.type()),
        job.priority(),
        job.timeToLive().map(Micros::of).orElse(null),
        job.uniqueKey().orElse(null),
        job.orderingKey().orElse(null),
        job.concurrencyKey().orElse(null),
        Retries.of(job));
  }

  public NewJob<Json> with(Json payload) {
    NewJob<Json> job = type.declare(Json.class).job(payload).withPriority(priority);
    job = timeToLive == null ? job : job.withTimeToLive(Micros.toDuration(timeToLive));
    job = uniqueKey == null ? job : job.withUniqueKey(uniqueKey);
    job = orderingKey == null ? job : job.withOrderingKey(orderingKey);
    job = concurrencyKey == null ? job : job.withConcurrencyKey(concurrencyKey);
    job =
        retries.maxAttempts() == null ? job : job.withMaxAttempts(retries.maxAttempts(job.type()));
    return retries.backoff().map(job::withBackoff).orElse(job);
  }
}
