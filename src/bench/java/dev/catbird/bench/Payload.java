package dev.catbird.bench;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Random;

/**
 * What every job carries.
 *
 * @param number from 0 within a run
 * @param sentAtMicros {@link #nowMicros()} just before the enqueue call, or 0 if it is not timed
 */
public record Payload(int number, long sentAtMicros, String email, String text) {
  /** Brings a payload to about 200 bytes of JSON. */
  static final String SMALL_TEXT = randomText(128);

  private static final ObjectMapper JSON = new ObjectMapper();

  /** With no text it has no address either, which leaves about 50 bytes. */
  static Payload of(int number, long sentAtMicros, String text) {
    return new Payload(number, sentAtMicros, text.isEmpty() ? "" : "user@example.org", text);
  }

  static Payload parse(String json) throws JsonProcessingException {
    return JSON.readValue(json, Payload.class);
  }

  String json() {
    try {
      return JSON.writeValueAsString(this);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The text that brings a payload to about this many bytes of JSON. */
  static String textFor(int bytes) {
    return randomText(Math.max(0, bytes - of(0, 0, " ").json().length()));
  }

  /** Text that the server cannot compress. */
  static String randomText(int length) {
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes).substring(0, length);
  }

  /** The system's monotonic clock, which the processes of one machine share. */
  static long nowMicros() {
    return System.nanoTime() / 1000;
  }
}
