package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.catbird.codec.Json;
import dev.catbird.codec.JsonCodec;
import dev.catbird.error.CodecException;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Spells out the characters that would steer a terminal, or reorder the text around them. */
final class Harmless {
  // In valid JSON these three stand only between tokens, and the others only inside strings.
  private static final Pattern LAYOUT = Pattern.compile("[\n\r\t][\n\r\t ]*");

  private Harmless() {}

  static String line(String text) {
    int at = nextSteering(text, 0);
    if (at < 0) {
      return text;
    }
    StringBuilder line = new StringBuilder();
    int from = 0;
    while (at >= 0) {
      line.append(text, from, at).append(spell(text.charAt(at)));
      from = at + 1;
      at = nextSteering(text, from);
    }
    return line.append(text, from, text.length()).toString();
  }

  /** As {@link #line}, but keeps line breaks and indentation. */
  static String lines(String text) {
    return text.replace("\t", "    ").lines().map(Harmless::line).collect(joining("\n"));
  }

  /** A value as JSON on one line. */
  static String json(Object value) {
    String text = value instanceof Json json ? json.text() : encode(value);
    return nextSteering(text, 0) < 0 ? text : line(LAYOUT.matcher(text).replaceAll(" "));
  }

  private static String encode(Object value) {
    try {
      return new String(JsonCodec.standard().encode(value, value.getClass()), UTF_8);
    } catch (Exception e) {
      throw new CodecException("The result cannot be written as JSON.", e);
    }
  }

  // Not a regular expression, which takes many times as long over a large payload.
  private static int nextSteering(String text, int from) {
    for (int i = from; i < text.length(); i++) {
      char c = text.charAt(i);
      if ((c < ' ' || c > '~') && steers(c)) {
        return i;
      }
    }
    return -1;
  }

  /** Controls, the separators of lines and paragraphs, and the marks of direction. */
  private static boolean steers(char c) {
    return Character.isISOControl(c)
        || c == 0x061c
        || c == 0x200e
        || c == 0x200f
        || (c >= 0x2028 && c <= 0x202e)
        || (c >= 0x2066 && c <= 0x2069);
  }

  private static String spell(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\t' -> "\\t";
      default -> "\\u" + HexFormat.of().toHexDigits(c);
    };
  }
}
