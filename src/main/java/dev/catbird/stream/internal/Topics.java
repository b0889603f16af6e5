package dev.catbird.stream.internal;

import dev.catbird.error.internal.Require;
import org.jspecify.annotations.Nullable;

/** Checks topics and patterns. A segment is any text without a dot, a wildcard or white space. */
public final class Topics {
  private Topics() {}

  public static String topic(String topic) {
    return check("topic", topic, false);
  }

  static String pattern(String pattern) {
    return check("pattern", pattern, true);
  }

  private static String check(String kind, String text, boolean wildcards) {
    Require.name(wildcards ? "A pattern" : "A topic", text);
    int start = 0;
    for (int i = 0; i <= text.length(); i++) {
      char c = i == text.length() ? '.' : text.charAt(i);
      String fault = null;
      if (c == '.') {
        fault = i == start ? "has an empty segment" : null;
        start = i + 1;
      } else if (c == '*' || c == '#') {
        fault =
            wildcards ? wildcardFault(text, start, i) : "holds a wildcard, as only a pattern may";
      } else if (Character.isSpaceChar(c)) {
        fault = "holds white space";
      }
      if (fault != null) {
        throw new IllegalArgumentException(
            "The %s \"%s\" %s, at index %d.".formatted(kind, text, fault, i));
      }
    }
    return text;
  }

  private static @Nullable String wildcardFault(String text, int segmentStart, int at) {
    boolean last = at == text.length() - 1;
    if (at != segmentStart || !(last || text.charAt(at + 1) == '.')) {
      return "has a wildcard that is not a whole segment";
    }
    return text.charAt(at) == '#' && !last ? "has a \"#\" that is not its last segment" : null;
  }
}
