package dev.catbird.internal.store;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What is known of a message on the stream without reading its body. */
public record Envelope(
    long position, long id, String topic, @Nullable String key, Instant publishedAt, int size) {
  Envelope at(long place) {
    return new Envelope(place, id, topic, key, publishedAt, size);
  }
}
