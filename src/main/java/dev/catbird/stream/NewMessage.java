package dev.catbird.stream;

import dev.catbird.error.internal.Require;
import dev.catbird.stream.internal.Topics;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A message that is yet to be published. An immutable value; each {@code with…} checks its argument
 * and returns a changed copy.
 */
public final class NewMessage {
  private final String topic;
  private final @Nullable Object payload;
  private final @Nullable String key;
  private final @Nullable String deduplicationKey;
  private final Map<String, String> headers;

  private NewMessage(
      String topic,
      @Nullable Object payload,
      @Nullable String key,
      @Nullable String deduplicationKey,
      Map<String, String> headers) {
    this.topic = topic;
    this.payload = payload;
    this.key = key;
    this.deduplicationKey = deduplicationKey;
    this.headers = headers;
  }

  /**
   * A message whose payload is encoded when it is published, by its own class. Wrap a collection of
   * polymorphic values in a record, or their type ids are not written.
   *
   * @param topic up to 255 bytes of dot-separated segments, none empty, and none with white space,
   *     {@code *} or {@code #}
   */
  public static NewMessage of(String topic, Object payload) {
    return new NewMessage(
        Topics.topic(topic), Require.present("The payload", payload), null, null, Map.of());
  }

  /** A message without a payload. */
  public static NewMessage of(String topic) {
    return new NewMessage(Topics.topic(topic), null, null, null, Map.of());
  }

  /** What {@code consumeByKey} keeps in order. The key has 1 to 1,024 bytes. */
  public NewMessage withKey(String key) {
    return new NewMessage(topic, payload, Require.key("The key", key), deduplicationKey, headers);
  }

  /**
   * Makes publishing idempotent: for as long as a message of this topic with this key is on the
   * stream, another is not added. The key has 1 to 1,024 bytes.
   */
  public NewMessage withDeduplicationKey(String deduplicationKey) {
    Require.key("The deduplication key", deduplicationKey);
    return new NewMessage(topic, payload, key, deduplicationKey, headers);
  }

  /** Adds a header, or replaces the one of that name. All together may have 16 KiB. */
  public NewMessage withHeader(String name, String value) {
    return withHeaders(Collections.singletonMap(name, value));
  }

  /** Adds each of these headers, as {@link #withHeader} does. */
  public NewMessage withHeaders(Map<String, String> more) {
    return new NewMessage(topic, payload, key, deduplicationKey, Require.headers(headers, more));
  }

  public String topic() {
    return topic;
  }

  public @Nullable Object payload() {
    return payload;
  }

  public Optional<String> key() {
    return Optional.ofNullable(key);
  }

  public Optional<String> deduplicationKey() {
    return Optional.ofNullable(deduplicationKey);
  }

  public Map<String, String> headers() {
    return headers;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NewMessage that
        && topic.equals(that.topic)
        && Objects.equals(payload, that.payload)
        && Objects.equals(key, that.key)
        && Objects.equals(deduplicationKey, that.deduplicationKey)
        && headers.equals(that.headers);
  }

  @Override
  public int hashCode() {
    return Objects.hash(topic, payload);
  }

  /** Leaves the payload out, so that it does not reach a log by accident. */
  @Override
  public String toString() {
    return "New message on \"" + topic + "\"";
  }
}
