package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.catbird.codec.JsonCodec;
import dev.catbird.error.CodecException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells out the characters that would steer a terminal, or reorder the text around them. */
final class Harmless {
  private static final Pattern STEERING =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069]");

  private Harmless() {}

  static String line(String text) {
    return STEERING.matcher(text).replaceAll(c -> Matcher.quoteReplacement(spell(c.group())));
  }

  /** As {@link #line}, but keeps line breaks and indentation. */
  static String lines(String text) {
    return text.replace("\t", "    ").lines().map(Harmless::line).collect(joining("\n"));
  }

  /** A value as JSON on one line. */
  static String json(Object value) {
    try {
      String text = new String(JsonCodec.standard().encode(value, value.getClass()), UTF_8);
      // In valid JSON these three stand only between tokens, and the others only inside strings.
      return line(text.replaceAll("[\n\r\t][\n\r\t ]*", " "));
    } catch (Exception e) {
      throw new CodecException("The result cannot be written as JSON.", e);
    }
  }

  private static String spell(String character) {
    return switch (character) {
      case "\n" -> "\\n";
      case "\t" -> "\\t";
      default -> "\\u%04x".formatted((int) character.charAt(0));
    };
  }
}
