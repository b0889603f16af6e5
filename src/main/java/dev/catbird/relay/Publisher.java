package dev.catbird.relay;

import dev.catbird.error.PermanentFailureException;

/**
 * Takes events to another system. It is called on several threads at once, but never with two
 * events of one aggregate.
 */
@FunctionalInterface
public interface Publisher extends AutoCloseable {
  /**
   * Returns once the other system has the event for good. Whatever it throws has the event tried
   * again after a backoff.
   *
   * @throws PermanentFailureException to make the event a dead letter at once
   * @throws RetryAfterException to have the next attempt wait at least so long
   */
  void publish(Event event) throws Exception;

  /** Called when the relay has stopped. */
  @Override
  default void close() {}
}
