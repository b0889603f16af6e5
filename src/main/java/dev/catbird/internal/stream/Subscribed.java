package dev.catbird.internal.stream;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Subscriptions;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.Subscription;
import java.time.Duration;

/** A subscription that a runtime consumes, with what it does with the messages. */
public record Subscribed(Subscription subscription, Delivery delivery) {
  /** The job type that carries a subscription's messages to {@code consumeByKey}. */
  public static JobType<Void> byKeyType(Subscription subscription) {
    String name = Subscriptions.QUEUE_PREFIX + subscription.name();
    Require.name(
        subscription + ": with \"" + Subscriptions.QUEUE_PREFIX + "\" before it, the name", name);
    // These jobs have no result to look up, and each keeps its message past the stream's retention.
    JobType<Void> type =
        Queue.named(name)
            .withConcurrency(subscription.concurrency())
            .withClaimDuration(subscription.claimDuration())
            .withRetention(Duration.ofHours(1))
            .jobType(name)
            .withMaxAttempts(subscription.maxAttempts())
            .withBackoff(backoff(subscription))
            .withTimeout(subscription.timeout());
    return subscription.freesKeyOnFailure() ? type.withKeyFreedOnFailure() : type;
  }

  static Backoff backoff(Subscription subscription) {
    return Backoff.exponential(subscription.firstBackoff(), subscription.longestBackoff());
  }
}
