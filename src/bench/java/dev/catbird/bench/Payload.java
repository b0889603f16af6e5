package dev.catbird.bench;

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

  static Payload of(int number, long sentAtMicros, String text) {
    return new Payload(number, sentAtMicros, "user@example.org", text);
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
