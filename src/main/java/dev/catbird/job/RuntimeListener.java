package dev.catbird.job;

import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import java.time.Duration;
import java.util.List;

/**
 * Hears what one runtime does. It is called on the runtime's own threads, so it must be quick and
 * thread-safe; what it throws is logged and changes nothing. An outcome is reported once it has
 * been committed, so a retry that is due at once can start before its cause is reported.
 */
public interface RuntimeListener {
  /** A handler is about to be called, on this thread. */
  default void onStarted(Job<?> job) {}

  /**
   * The handler has returned or thrown, on this thread, whatever becomes of the job. It follows
   * each {@link #onStarted}. Each job of a batch has the whole call's time.
   */
  default void onFinished(Job<?> job, Duration took) {}

  /** The job completed, after its handler ran for {@code took}. */
  default void onCompleted(Job<?> job, Duration took) {}

  /** The attempt failed, and the job is due again after {@code delay}. */
  default void onRetry(Job<?> job, Throwable error, Duration delay) {}

  /** The job is {@code FAILED}. */
  default void onFailed(Job<?> job, Throwable error) {}

  /** The job is {@code CANCELLED}, as was asked while this runtime held it, or by its handler. */
  default void onCancelled(Job<?> job) {}

  /** The job is {@code EXPIRED}: this runtime claimed it after its time to live. */
  default void onExpired(Job<?> job) {}

  /** The job's completion or failure was committed with these, which its handler had added. */
  default void onAdded(Job<?> job, List<NewJob<?>> jobs, List<NewMessage> messages) {}

  /** The attempt was cut short or snoozed, and the job given back, with no attempt used. */
  default void onReleased(Job<?> job) {}

  /** The attempt's outcome was not recorded, because the job is no longer this runtime's. */
  default void onClaimLost(Job<?> job) {}

  /** A subscription's cursor has moved past this many messages, which were handled or made jobs. */
  default void onConsumed(Subscription subscription, int messages, Duration took) {}

  /** A batch of a subscription failed and will come again. {@link #onError} hears of it too. */
  default void onConsumerFailed(Subscription subscription, Throwable error) {}

  /** A part of the runtime, such as {@code "heartbeat"}, met an error. It goes on by itself. */
  default void onError(String part, Throwable error) {}
}
