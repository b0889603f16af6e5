package dev.catbird.bench;

import dev.catbird.job.Storage;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;

/** The system properties that narrow a run. */
final class Options {
  private Options() {}

  /**
   * The choices that the property lists by id: the usual ones if it is empty, and none for "none".
   */
  static <T> List<T> select(
      String property, List<T> choices, Function<T, String> id, Predicate<T> usual) {
    String value = System.getProperty(property, "");
    if (value.isBlank()) {
      return choices.stream().filter(usual).toList();
    }
    if (value.equals("none")) {
      return List.of();
    }
    List<String> wanted = List.of(value.split(","));
    List<String> known = choices.stream().map(id).toList();
    if (!known.containsAll(wanted)) {
      throw new IllegalArgumentException(
          "%s is \"%s\". Choose from %s.".formatted(property, value, String.join(",", known)));
    }
    return choices.stream().filter(choice -> wanted.contains(id.apply(choice))).toList();
  }

  /** The factor on every size. Below 1 a run shows that the code works, and little else. */
  static double scale() {
    double scale = Double.parseDouble(System.getProperty("bench.scale", "1"));
    if (scale < 0.01 || scale > 1) {
      throw new IllegalArgumentException("bench.scale must be from 0.01 to 1.");
    }
    return scale;
  }

  static int scaled(int size) {
    return (int) Math.ceil(size * scale());
  }

  /** The length of a sustained run, which is judged in thirds. */
  static int minutes() {
    int minutes = Integer.parseInt(System.getProperty("bench.minutes", "30"));
    if (minutes < 3) {
      throw new IllegalArgumentException("bench.minutes must be a whole number from 3 up.");
    }
    return minutes;
  }

  /** The storage modes of a sustained run. */
  static List<Storage> storages() {
    return select(
        "bench.storage",
        List.of(Storage.values()),
        mode -> mode.name().toLowerCase(Locale.ROOT),
        mode -> mode == Storage.LOGGED);
  }

  static int positive(String property) {
    int value = Integer.getInteger(property, 0);
    if (value < 1) {
      throw new IllegalArgumentException(property + " must be a whole number from 1 up.");
    }
    return value;
  }
}
