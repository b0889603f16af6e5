package dev.catbird.support;

import java.util.List;
import java.util.Random;

/** What lies at the edges of the grammars that Catbird reads. */
public final class OddInput {
  private static final List<String> TEXTS =
      List.of(
          "",
          " ",
          "\0",
          "a\nb",
          "\ud800",
          "é🐦",
          "'; --",
          "\"",
          "\\",
          "%",
          "%s",
          "$1",
          "?",
          "<b>",
          "cb_jobs",
          "a..b",
          "*",
          "#",
          "a.#.b",
          "(",
          "{",
          "null",
          "x".repeat(255),
          "x".repeat(1025),
          "0",
          "-1",
          "1",
          "2",
          "2147483647",
          "2147483648",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "1e9",
          "0.001",
          "٣",
          "1ms",
          "0.1ms",
          "36525d",
          "999999999d",
          "999999999",
          "2030-01-31T09:00",
          "2030-01-31T09:00:00Z",
          "9999-12-31T23:59:59Z",
          "+999999999-12-31T23:59",
          "-999999999-01-01T00:00:00+18:00",
          "1_1",
          "-99999999999999999_0",
          "299999999999999999_999999999999999999",
          "a=b",
          "=");

  private OddInput() {}

  /** Seeded as jqwik's properties are, so {@code -Djqwik.seed=N} gives other input. */
  public static Random random() {
    return new Random(Long.getLong("jqwik.seed", 1));
  }

  public static String text(Random random) {
    return oneOf(random, TEXTS);
  }

  public static <T> T oneOf(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** The text with up to three characters replaced by something odd. */
  public static String damaged(Random random, String text) {
    int at = random.nextInt(text.length() + 1);
    return new StringBuilder(text).replace(at, at + random.nextInt(4), text(random)).toString();
  }
}
