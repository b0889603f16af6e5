package dev.catbird.testing;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The lines of a failure message that show what was there, kept to a readable size. */
final class Listing {
  private static final int MOST_LINES = 20;
  private static final int LONGEST_LINE = 500;

  private Listing() {}

  static <T> String of(List<T> items, Function<? super T, String> describe) {
    String more =
        items.size() > MOST_LINES ? "\n  and " + (items.size() - MOST_LINES) + " more" : "";
    return items.stream()
            .limit(MOST_LINES)
            .map(item -> "\n  " + cut(describe.apply(item)))
            .collect(Collectors.joining())
        + more;
  }

  static String cut(String text) {
    return text.length() > LONGEST_LINE ? text.substring(0, LONGEST_LINE) + "..." : text;
  }
}
