package dev.catbird.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.JsonCodec;
import dev.catbird.codec.TypeRef;
import dev.catbird.error.PermanentFailureException;
import java.lang.reflect.Type;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;

/**
 * An event inside a job's payload: seven strings, which {@link DeadLetters} also reads in SQL. The
 * event's JSON is held as a string, so that nothing in it can keep a job from decoding.
 */
final class StoredEvent {
  /**
   * In place of headers; or of a payload that cannot be relayed, and then the headers say where it
   * is. No JSON text is empty.
   */
  static final String NONE = "";

  /** The largest event that is relayed, in bytes: a relay holds several copies of each. */
  static final int LARGEST = 8 << 20;

  private static final Type HEADERS = new TypeRef<Map<String, String>>() {}.type();

  private StoredEvent() {}

  static String[] of(
      String id,
      String aggregateType,
      String aggregateId,
      String type,
      Instant createdAt,
      String headers,
      String payload) {
    long micros = createdAt.getEpochSecond() * 1_000_000 + createdAt.getNano() / 1000;
    return new String[] {
      id, aggregateType, aggregateId, type, Long.toString(micros), headers, payload
    };
  }

  static String aggregateId(String[] stored) {
    return stored[2];
  }

  static String type(String[] stored) {
    return stored[3];
  }

  /** Roughly its bytes in a job, where a part of the JSON's characters are escaped. */
  static int size(String[] stored) {
    int size = (stored[5].length() + stored[6].length()) / 6;
    for (String part : stored) {
      size += part.length() + 3;
    }
    return size;
  }

  static Event read(String[] stored) {
    if (stored[6].equals(NONE)) {
      throw new PermanentFailureException(
          "The event is larger than 8 MiB, or a message nested more than 1,000 deep. It is kept at "
              + stored[5]
              + ".");
    }
    return new Event(
        UUID.fromString(stored[0]),
        stored[1],
        stored[2],
        stored[3],
        stored[6],
        readHeaders(stored[5]),
        Instant.EPOCH.plus(Long.parseLong(stored[4]), ChronoUnit.MICROS));
  }

  static String headers(Map<String, String> headers) {
    try {
      return headers.isEmpty()
          ? NONE
          : new String(JsonCodec.standard().encode(headers, HEADERS), UTF_8);
    } catch (Exception e) {
      throw new PermanentFailureException("The event's headers cannot be encoded.");
    }
  }

  @SuppressWarnings("unchecked")
  private static Map<String, String> readHeaders(String json) {
    if (json.equals(NONE)) {
      return Map.of();
    }
    try {
      if (JsonCodec.standard().decode(json.getBytes(UTF_8), HEADERS) instanceof Map<?, ?> headers
          && !headers.containsValue(null)) {
        return Collections.unmodifiableMap((Map<String, String>) headers);
      }
    } catch (Exception e) {
      // Reported below without this cause, which quotes the headers.
    }
    throw new PermanentFailureException("The event's headers must be a JSON object of strings.");
  }
}
