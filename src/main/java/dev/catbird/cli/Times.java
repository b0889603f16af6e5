package dev.catbird.cli;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.regex.Pattern;

/** Durations and times as people type and read them. */
final class Times {
  private static final Pattern PART = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)(ms|s|m|h|d)");
  private static final Pattern DURATION = Pattern.compile("0|(?:" + PART.pattern() + "){1,5}");

  private Times() {}

  /** Reads {@code 500ms}, {@code 1.5s} or {@code 1h30m}. */
  static Duration duration(String text) {
    if (!DURATION.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "Write a duration as a number and a unit (ms, s, m, h or d), such as 500ms or 1h30m.");
    }
    return PART.matcher(text)
        .results()
        .map(part -> new BigDecimal(part.group(1)).multiply(millis(part.group(2))))
        .map(millis -> Duration.ofMillis(millis.longValue()))
        .reduce(Duration.ZERO, Duration::plus);
  }

  /** Reads a time with its offset, or a duration, which means that long ago. */
  static Instant instant(String text) {
    if (DURATION.matcher(text).matches()) {
      return Instant.now().minus(duration(text));
    }
    return exactInstant(text, ", or a duration such as 2h for that long ago");
  }

  static Instant exactInstant(String text, String otherwise) {
    try {
      return OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "Write a time with its offset, such as 2030-01-31T09:00:00Z" + otherwise + ".", e);
    }
  }

  /** Milliseconds show only under a minute. */
  static String format(Duration duration) {
    StringBuilder text = new StringBuilder();
    long rest = duration.toMillis();
    for (String unit : List.of("d", "h", "m", "s", "ms")) {
      long size = millis(unit).longValue();
      if (rest >= size && (size > 1 || duration.toMinutes() == 0)) {
        text.append(rest / size).append(unit);
        rest %= size;
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }

  private static BigDecimal millis(String unit) {
    return BigDecimal.valueOf(
        switch (unit) {
          case "ms" -> 1;
          case "s" -> 1_000;
          case "m" -> 60_000;
          case "h" -> 3_600_000;
          default -> 86_400_000;
        });
  }
}
