package dev.catbird.job;

import dev.catbird.codec.TypeRef;
import java.util.Map;

/** What a job was enqueued with. Catbird implements this interface, and may add to it. */
public interface JobContent {
  /**
   * Decodes the payload. {@code Json.class} gives it as it is stored.
   *
   * @throws dev.catbird.error.CodecException if it does not fit the type
   */
  <T> T payload(Class<T> type);

  /** Decodes a payload of a generic type. */
  <T> T payload(TypeRef<T> type);

  Map<String, String> headers();
}
