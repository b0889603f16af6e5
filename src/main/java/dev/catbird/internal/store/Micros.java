package dev.catbird.internal.store;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times and durations as the store takes them. Rounding is upward, so that nothing runs early. */
public final class Micros {
  private Micros() {}

  public static long of(Duration duration) {
    return duration.toSeconds() * 1_000_000 + (duration.toNanosPart() + 999) / 1000;
  }

  public static long of(Instant time) {
    return time.getEpochSecond() * 1_000_000 + (time.getNano() + 999) / 1000;
  }

  public static Instant toInstant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public static Duration toDuration(long micros) {
    return Duration.of(micros, ChronoUnit.MICROS);
  }
}
