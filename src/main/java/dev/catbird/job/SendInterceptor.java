package dev.catbird.job;

import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Wraps enqueueing and publishing, on the caller's thread. What it throws reaches the caller. In a
 * caller's transaction, what has been written may still be rolled back.
 */
public interface SendInterceptor {
  /**
   * Headers for the jobs and messages that this thread is making: in {@link #enqueue} and {@link
   * #publish}, and when a handler adds them to its job. Their own headers win over these. A stored
   * schedule gets none.
   */
  default Map<String, String> headers() {
    return Map.of();
  }

  /**
   * Wraps a call that enqueues one job, several, or a graph. What a handler adds to its job is not
   * written by a call of its own: see {@link RuntimeListener#onAdded}.
   *
   * @param proceed writes the jobs, and answers in their order
   */
  default List<Enqueued> enqueue(List<NewJob<?>> jobs, Supplier<List<Enqueued>> proceed) {
    return proceed.get();
  }

  /** Wraps a call that publishes, as {@link #enqueue} does one that enqueues. */
  default List<Published> publish(List<NewMessage> messages, Supplier<List<Published>> proceed) {
    return proceed.get();
  }
}
