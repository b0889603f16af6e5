package dev.catbird.wire;

import dev.catbird.error.internal.Require;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a page may read: some topics and, optionally, a cursor. It is immutable. */
public final class Grant {
  private final List<TopicPattern> patterns;
  private final @Nullable String cursor;

  private Grant(List<TopicPattern> patterns, @Nullable String cursor) {
    this.patterns = patterns;
    this.cursor = cursor;
  }

  /**
   * A grant with no cursor.
   *
   * @param topics 1 to 100 topics or patterns. Pass what a user chose through {@link #segment}
   *     before it becomes part of one.
   */
  public static Grant of(String... topics) {
    Require.between(
        "The number of topics", Require.present("The list of topics", topics).length, 1, 100);
    return new Grant(Arrays.stream(topics).map(TopicPattern::plain).toList(), null);
  }

  /**
   * Returns the text if it is one literal segment, and so cannot widen a pattern that it is put in.
   *
   * @throws IllegalArgumentException if it holds a dot, a wildcard or white space
   */
  public static String segment(String text) {
    if (TopicPattern.plain(text).segments().size() > 1 || text.equals("*") || text.equals("#")) {
      throw new IllegalArgumentException(
          "\"" + text + "\" holds a dot or a wildcard, and so is not one segment of a topic.");
    }
    return text;
  }

  /** A copy whose polls go on from this cursor, and move it. */
  public Grant withCursor(String name) {
    return new Grant(patterns, Require.name("A cursor's name", name));
  }

  public List<String> topics() {
    return patterns.stream().map(TopicPattern::text).toList();
  }

  public Optional<String> cursor() {
    return Optional.ofNullable(cursor);
  }

  String[] topicArray() {
    return topics().toArray(String[]::new);
  }

  boolean allows(List<String> topic) {
    for (TopicPattern pattern : patterns) {
      if (pattern.matches(topic)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Grant grant
        && patterns.equals(grant.patterns)
        && Objects.equals(cursor, grant.cursor);
  }

  @Override
  public int hashCode() {
    return Objects.hash(patterns, cursor);
  }

  @Override
  public String toString() {
    return "Grant of " + topics() + (cursor == null ? "" : " with cursor \"" + cursor + "\"");
  }
}
