package dev.catbird.relay;

import java.time.Instant;
import java.util.Map;
import java.util.UUID;

/**
 * What a relay delivers: a row of the outbox, or a message of the stream.
 *
 * @param id the same in every delivery and for every publisher, so receivers can drop repeats by it
 * @param aggregateType for a message, its topic's first segment
 * @param aggregateId what events are ordered by. For a message it is the key, or empty if it has
 *     none, and then the event has no order.
 * @param type for a message, its topic
 * @param payload JSON text, exactly as it was written
 */
public record Event(
    UUID id,
    String aggregateType,
    String aggregateId,
    String type,
    String payload,
    Map<String, String> headers,
    Instant createdAt) {

  /** Leaves out the payload and headers, so that it is safe to log. */
  @Override
  public String toString() {
    return "Event " + id;
  }
}
