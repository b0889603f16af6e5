package dev.catbird.internal.client;

import dev.catbird.codec.TypeRef;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.Envelope;
import dev.catbird.internal.store.StreamReads;
import dev.catbird.stream.Message;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A message as it was read. Its payload is decoded when it is asked for. */
public record StoredMessage(Envelope envelope, Body body, Payloads payloads) implements Message {
  public static List<Message> all(StreamReads.Scan scan, Payloads payloads) {
    return scan.found().stream()
        .<Message>map(
            found ->
                new StoredMessage(found.envelope(), Objects.requireNonNull(found.body()), payloads))
        .toList();
  }

  @Override
  public long id() {
    return envelope.id();
  }

  @Override
  public long position() {
    return envelope.position();
  }

  @Override
  public String topic() {
    return envelope.topic();
  }

  @Override
  public Optional<String> key() {
    return Optional.ofNullable(envelope.key());
  }

  @Override
  public Map<String, String> headers() {
    return Payloads.decodeHeaders(body.headers());
  }

  @Override
  public Instant publishedAt() {
    return envelope.publishedAt();
  }

  @Override
  public <T> T payload(Class<T> type) {
    return payloads.decode(this, body.payload(), type);
  }

  @Override
  public <T> T payload(TypeRef<T> type) {
    return payloads.decode(this, body.payload(), type.type());
  }

  @Override
  public String toString() {
    return "Message " + position() + " on \"" + topic() + "\"";
  }
}
