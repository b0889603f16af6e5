package dev.catbird.stream;

import dev.catbird.codec.TypeRef;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** A message on the stream. Catbird implements this interface, and may add to it. */
public interface Message {
  /** The id that publishing answered with. Ids are not in the stream's order. */
  long id();

  /** The message's place on the stream: positions count from 1, with no gaps. */
  long position();

  String topic();

  Optional<String> key();

  Map<String, String> headers();

  /** When it was published, which may be long before it was committed. */
  Instant publishedAt();

  /**
   * Decodes the payload. {@code Json.class} gives it as it is stored.
   *
   * @throws dev.catbird.error.CodecException if it does not fit the type
   */
  <T> T payload(Class<T> type);

  /** Decodes a payload of a generic type. */
  <T> T payload(TypeRef<T> type);
}
