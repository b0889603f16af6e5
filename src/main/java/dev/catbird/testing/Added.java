package dev.catbird.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import dev.catbird.error.CodecException;
import dev.catbird.internal.client.Payloads;
import dev.catbird.job.SendInterceptor;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A job under its type's name or a message under its topic, with its payload as it is stored. */
@SuppressWarnings("ArrayRecordComponent")
record Added(String name, byte[] stored, String remark, Payloads payloads) {
  private static final Payloads READABLE =
      new Payloads(JsonCodec.standard(), Integer.MAX_VALUE, new SendInterceptor() {});

  /** What would be stored for this value. */
  static Added of(String name, @Nullable Object value, Type type, Payloads payloads) {
    return of(name, payloads.encode(name, value, type), payloads);
  }

  static Added of(String name, byte[] json, Payloads payloads) {
    return new Added(name, json, "", payloads);
  }

  @SuppressWarnings("TypeParameterUnusedInFormals")
  <T> T payload(Type type) {
    return payloads.decode("\"" + name + "\"", stored, type);
  }

  /** A payload that is not of this type does not match. */
  <T> boolean matches(Type type, Predicate<? super T> condition) {
    T payload;
    try {
      payload = payload(type);
    } catch (CodecException e) {
      return false;
    }
    return condition.test(payload);
  }

  /** By {@code equals} or by content, so that a payload's class need not have an {@code equals}. */
  boolean holds(Object expected, Type type) {
    return content().equals(of(name, expected, type, payloads).content())
        || matches(type, payload -> Objects.deepEquals(payload, expected));
  }

  /**
   * As {@link #holds}, for a payload with no declared type. A codec may read one class's JSON as
   * another's, by dropping fields or converting values, and that is not the same payload.
   */
  boolean holdsWhole(Object expected) {
    Type type = expected.getClass();
    return holds(expected, type)
        && (hasContentOf(expected, type) || matches(type, read -> hasContentOf(read, type)));
  }

  @Override
  public String toString() {
    return "\"" + name + "\" " + payloadText() + remark;
  }

  String payloadText() {
    return new String(READABLE.encode(name, content(), Object.class), UTF_8);
  }

  private boolean hasContentOf(Object value, Type type) {
    return Objects.equals(
        unordered(content()), unordered(of(name, value, type, payloads).content()));
  }

  /** With each list as counts of its elements, since a set is written in any order. */
  private static @Nullable Object unordered(@Nullable Object content) {
    if (content instanceof List<?> list) {
      Map<@Nullable Object, Integer> counts = new HashMap<>();
      list.forEach(element -> counts.merge(unordered(element), 1, Integer::sum));
      return counts;
    }
    if (content instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> parts = new HashMap<>();
      map.forEach((key, value) -> parts.put(key, unordered(value)));
      return parts;
    }
    return content;
  }

  /** As maps and lists, read through the codec, which may encrypt. */
  private Object content() {
    try {
      return payload(Object.class);
    } catch (CodecException e) {
      // There is no payload, or it was written past the codec.
      return payload(Json.class);
    }
  }
}
