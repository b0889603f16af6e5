package dev.catbird.internal.admin;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.JobSearch.Mark;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text by which one page of a list leads to the next. */
final class PageKeys {
  // No more digits than a time up to the year 10000 has, so that the database takes any of them.
  private static final Pattern KEY = Pattern.compile("(-?\\d{1,17}|[12]\\d{17})_(\\d{1,18})");

  private PageKeys() {}

  static Mark parse(String text) {
    Matcher key = KEY.matcher(Require.present("The page's key", text));
    if (!key.matches()) {
      throw new IllegalArgumentException("That is not a key which an earlier page gave as next().");
    }
    return new Mark(Long.parseLong(key.group(1)), Long.parseLong(key.group(2)));
  }

  /** {@code found} was asked for one more than the page holds. */
  static Optional<String> next(List<Mark> found, int limit) {
    return found.size() > limit ? Optional.of(text(found.get(limit - 1))) : Optional.empty();
  }

  static String text(Mark last) {
    return last.time() + "_" + last.id();
  }
}
