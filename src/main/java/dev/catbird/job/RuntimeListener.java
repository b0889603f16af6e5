package dev.catbird.job;

import java.time.Duration;

/**
 * Hears what one runtime does. It is called on the runtime's own threads, so it must be quick and
 * thread-safe; what it throws is logged and changes nothing. An outcome is reported once it has
 * been committed.
 */
public interface RuntimeListener {
  /** A handler is about to be called, on this thread. */
  default void onStarted(Job<?> job) {}

  /** The job completed, after its handler ran for {@code took}. */
  default void onCompleted(Job<?> job, Duration took) {}

  /** The attempt failed, and the job is due again after {@code delay}. */
  default void onRetry(Job<?> job, Throwable error, Duration delay) {}

  /** The job is {@code FAILED}. */
  default void onFailed(Job<?> job, Throwable error) {}

  /** The job is {@code CANCELLED}, as was asked while this runtime held it, or by its handler. */
  default void onCancelled(Job<?> job) {}

  /** The attempt was cut short or snoozed, and the job given back, with no attempt used. */
  default void onReleased(Job<?> job) {}

  /** The attempt's outcome was not recorded, because the job is no longer this runtime's. */
  default void onClaimLost(Job<?> job) {}

  /** A part of the runtime, such as {@code "heartbeat"}, met an error. It goes on by itself. */
  default void onError(String part, Throwable error) {}
}
