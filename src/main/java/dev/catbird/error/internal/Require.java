package dev.catbird.error.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks arguments where they enter. {@code what} starts the error's sentence. */
public final class Require {
  private static final int MAX_NAME_BYTES = 255;
  private static final int MAX_KEY_BYTES = 1024;
  private static final int MAX_HEADER_BYTES = 16 * 1024;
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

  /** The longest duration, which still fits a {@code long} of nanoseconds twice. */
  public static final Duration LONGEST = Duration.ofDays(36_525);

  private Require() {}

  public static <T> T present(String what, @Nullable T value) {
    if (value == null) {
      throw new NullPointerException(what + " is null.");
    }
    return value;
  }

  public static String name(String what, String name) {
    return name(what, name, MAX_NAME_BYTES);
  }

  /** Names appear in logs and terminals, so they hold no control characters. */
  public static String name(String what, String name, int maxBytes) {
    text(what, name, maxBytes);
    if (name.isBlank()) {
      throw new IllegalArgumentException(what + " is blank.");
    }
    for (int i = 0; i < name.length(); i++) {
      if (Character.isISOControl(name.charAt(i))) {
        throw new IllegalArgumentException(what + " has a control character at index " + i + ".");
      }
    }
    return name;
  }

  public static String key(String what, String key) {
    return text(what, key, MAX_KEY_BYTES);
  }

  /** Answers with an unmodifiable copy of {@code headers} to which {@code more} were added. */
  public static Map<String, String> headers(Map<String, String> headers, Map<String, String> more) {
    Map<String, String> all = new LinkedHashMap<>(headers);
    present("The map of headers", more)
        .forEach(
            (name, value) ->
                all.put(name("A header's name", name), present("Header \"" + name + "\"", value)));
    long size = 0;
    for (Map.Entry<String, String> header : all.entrySet()) {
      size += header.getKey().getBytes(UTF_8).length + header.getValue().getBytes(UTF_8).length;
    }
    if (size > MAX_HEADER_BYTES) {
      throw new IllegalArgumentException(
          "The headers are %d bytes and the limit is %d. Move large values to the payload."
              .formatted(size, MAX_HEADER_BYTES));
    }
    return Collections.unmodifiableMap(all);
  }

  public static int between(String what, int value, int min, int max) {
    if (value < min || value > max) {
      String range = max == Integer.MAX_VALUE ? "at least " + min : "from " + min + " to " + max;
      throw new IllegalArgumentException(what + " is " + value + " and must be " + range + ".");
    }
    return value;
  }

  public static int positive(String what, int value) {
    return between(what, value, 1, Integer.MAX_VALUE);
  }

  public static long position(long position) {
    if (position < 0) {
      throw new IllegalArgumentException(
          "The position is " + position + " and must not be negative.");
    }
    return position;
  }

  public static Duration notNegative(String what, Duration duration) {
    return atLeast(what, duration, Duration.ZERO);
  }

  public static Duration atLeast(String what, Duration duration, Duration min) {
    if (present(what, duration).isNegative()) {
      throw new IllegalArgumentException(what + " is negative: " + duration + ".");
    }
    if (duration.compareTo(min) < 0) {
      throw new IllegalArgumentException(
          what + " is " + duration + " and must be at least " + min.toMillis() + " ms.");
    }
    if (duration.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(what + " is " + duration + " and the limit is 100 years.");
    }
    return duration;
  }

  public static Duration claimDuration(Object owner, Duration duration) {
    return atLeast(owner + ": the claim duration", duration, Duration.ofMillis(100));
  }

  public static Duration timeout(Object owner, Duration timeout) {
    return atLeast(owner + ": the timeout", timeout, Duration.ofMillis(1));
  }

  public static Duration timeToLive(Object owner, Duration timeToLive) {
    return atLeast(owner + ": the time to live", timeToLive, Duration.ofMillis(1));
  }

  public static int concurrency(Object owner, int concurrency) {
    return between(owner + ": the concurrency", concurrency, 1, 100_000);
  }

  public static Instant time(String what, Instant time) {
    if (present(what, time).isBefore(Instant.EPOCH) || time.isAfter(LATEST)) {
      throw new IllegalArgumentException(
          what + " is " + time + " and must lie in the years 1970 to 9999.");
    }
    return time;
  }

  private static String text(String what, String text, int maxBytes) {
    if (present(what, text).isEmpty()) {
      throw new IllegalArgumentException(what + " is empty.");
    }
    // No char takes more than three bytes, so short text needs no encoding to be measured.
    if (text.length() > maxBytes / 3 && text.getBytes(UTF_8).length > maxBytes) {
      throw new IllegalArgumentException(
          "%s is %d bytes and the limit is %d."
              .formatted(what, text.getBytes(UTF_8).length, maxBytes));
    }
    // The driver would send half a surrogate pair as "?", and so make different keys equal.
    if (!isStorable(text)) {
      throw new IllegalArgumentException(
          what + " holds a NUL or half a surrogate pair, which PostgreSQL cannot store as text.");
    }
    return text;
  }

  private static boolean isStorable(String text) {
    int i = 0;
    while (i < text.length()) {
      int c = text.codePointAt(i);
      if (c == 0 || (c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE)) {
        return false;
      }
      i += Character.charCount(c);
    }
    return true;
  }
}
