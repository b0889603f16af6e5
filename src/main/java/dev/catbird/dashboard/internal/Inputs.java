package dev.catbird.dashboard.internal;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads the fields of a query or form. An empty field counts as left out. */
record Inputs(Function<String, Optional<String>> fields) {
  Optional<String> text(String name) {
    return fields.apply(name).filter(value -> !value.isEmpty());
  }

  String required(String name) {
    return text(name).orElseThrow(() -> invalid(name, "given"));
  }

  Optional<Long> number(String name) {
    return text(name).map(value -> number(name, value));
  }

  Optional<Integer> positive(String name) {
    return number(name)
        .map(
            value -> {
              if (value < 1 || value > Integer.MAX_VALUE) {
                throw invalid(name, "from 1 to " + Text.number(Integer.MAX_VALUE));
              }
              return value.intValue();
            });
  }

  Optional<Duration> seconds(String name) {
    return text(name)
        .map(
            value -> {
              if (!value.matches("\\d{1,9}(\\.\\d{1,3})?")) {
                throw invalid(name, "a number of seconds, such as 60 or 0.5");
              }
              return Duration.ofMillis(new BigDecimal(value).movePointRight(3).longValue());
            });
  }

  Optional<Instant> time(String name) {
    try {
      return text(name).map(value -> LocalDateTime.parse(value).toInstant(ZoneOffset.UTC));
    } catch (DateTimeException e) {
      throw invalid(name, "a time in UTC, such as 2030-01-31T03:00");
    }
  }

  <E extends Enum<E>> Optional<E> choice(String name, Class<E> type) {
    Map<String, E> choices = new LinkedHashMap<>();
    EnumSet.allOf(type).forEach(constant -> choices.put(Text.slug(constant), constant));
    return text(name)
        .map(
            value ->
                Optional.ofNullable(choices.get(value.toLowerCase(Locale.ROOT)))
                    .orElseThrow(
                        () -> invalid(name, "one of " + String.join(", ", choices.keySet()))));
  }

  static boolean isNumber(String value) {
    return value.matches("\\d{1,18}");
  }

  static long number(String name, String value) {
    if (!isNumber(value)) {
      throw invalid(name, "a whole number of up to 18 digits");
    }
    return Long.parseLong(value);
  }

  static Rejection invalid(String name, String rule) {
    return new Rejection(400, "\"%s\" must be %s.".formatted(name, rule));
  }
}
