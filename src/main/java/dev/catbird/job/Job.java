package dev.catbird.job;

import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * One attempt at a job, as its handler sees it. Catbird implements this interface, and may add to
 * it.
 *
 * @param <T> the payload's type
 */
public interface Job<T> {
  long id();

  JobType<T> type();

  /**
   * The payload, which is null for a type without one.
   *
   * @throws dev.catbird.error.CodecException if it does not decode. A handler never sees that,
   *     because such a job fails before its handler is called; a listener or hook may.
   */
  T payload();

  Map<String, String> headers();

  /** This attempt's number, from 1. */
  int attempt();

  /**
   * Whether a handler may have started on this job before, so that its effects outside the database
   * may exist already. A crash uses no attempt, so this can be true in attempt 1.
   */
  boolean mayHaveRunBefore();

  /** When this attempt became due, by the database's clock. */
  Instant dueAt();

  /** The stream's message that a trigger made this job from. */
  Optional<Message> message();

  /**
   * Publishes a message with the job's completion: {@code publish(NewMessage.of(topic, payload))}.
   */
  default void publish(String topic, Object payload) {
    publish(NewMessage.of(topic, payload));
  }

  /**
   * Publishes a message with the job's completion. If the attempt fails, it is never seen.
   *
   * @throws IllegalStateException after {@code complete}, or once the handler has returned
   */
  void publish(NewMessage message);
}
