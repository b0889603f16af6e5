package dev.catbird.internal.client;

import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.Envelope;
import dev.catbird.internal.store.StreamReads;
import dev.catbird.stream.Message;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A message as it was read. */
public final class StoredMessage extends StoredBody implements Message {
  private final Envelope envelope;

  public StoredMessage(Envelope envelope, Body body, Payloads payloads) {
    super(body, payloads);
    this.envelope = envelope;
  }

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
  public Instant publishedAt() {
    return envelope.publishedAt();
  }

  @Override
  public String toString() {
    return "Message " + position() + " on \"" + topic() + "\"";
  }
}
