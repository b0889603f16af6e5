package dev.catbird.relay;

import dev.catbird.internal.loop.Supervisor;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;

/**
 * Finds out whether a producer can reach a topic, before anything is sent there: each send to one
 * that is out of reach would wait for it anew.
 */
final class KafkaTopics {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,249}");

  private final Producer<?, ?> producer;
  private final Map<String, CompletableFuture<?>> searches = new ConcurrentHashMap<>();

  KafkaTopics(Producer<?, ?> producer) {
    this.producer = producer;
  }

  static boolean isName(String topic) {
    return NAME.matcher(topic).matches();
  }

  /** A new or missing topic is looked for on a thread of its own, so that the waits overlap. */
  CompletableFuture<?> find(String topic) {
    if (!isName(topic)) {
      return CompletableFuture.failedFuture(
          new InvalidTopicException("The aggregate's type cannot be part of a topic's name."));
    }
    CompletableFuture<?> last = searches.get(topic);
    if (last != null && last.isDone() && !last.isCompletedExceptionally()) {
      return confirm(topic, last);
    }
    return searches.compute(
        topic,
        (name, search) ->
            search != null && !search.isDone()
                ? search
                : CompletableFuture.runAsync(
                    () -> producer.partitionsFor(name),
                    work -> Supervisor.daemon("kafka topic", work).start()));
  }

  /** Answers at once, unless the producer has forgotten the topic. */
  private CompletableFuture<?> confirm(String topic, CompletableFuture<?> found) {
    try {
      producer.partitionsFor(topic);
      return found;
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      searches.remove(topic, found);
      return CompletableFuture.failedFuture(e);
    }
  }
}
