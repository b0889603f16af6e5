package dev.catbird.stream.internal;

import dev.catbird.error.internal.Require;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Topic patterns, compiled for the index and for the check that follows it. */
public final class Patterns {
  private static final int MOST = 100;

  public static final Patterns ALL = of(List.of());

  private final List<String> texts;
  private final List<String> prefixes;
  private final Pattern regex;

  private Patterns(List<String> texts) {
    this.texts = texts;
    List<String> all = texts.stream().map(Patterns::prefixOf).distinct().toList();
    this.prefixes =
        all.stream().filter(p -> all.stream().noneMatch(other -> covers(other, p))).toList();
    this.regex =
        Pattern.compile(
            texts.stream().map(Patterns::regexOf).collect(Collectors.joining("|", "^(?:", ")$")),
            Pattern.DOTALL);
  }

  /** No pattern at all stands for every topic. */
  public static Patterns of(List<String> patterns) {
    Require.between("The number of patterns", patterns.size(), 0, MOST);
    return new Patterns(
        patterns.isEmpty() ? List.of("#") : patterns.stream().map(Topics::pattern).toList());
  }

  public static Patterns of(String... patterns) {
    return of(Arrays.asList(Require.present("The list of patterns", patterns)));
  }

  public List<String> texts() {
    return texts;
  }

  /** Literal leading segments, of which every matching topic starts with exactly one. */
  public List<String> prefixes() {
    return prefixes;
  }

  /**
   * An expression that means the same to Java and PostgreSQL, or "" if the prefixes say nearly all.
   */
  public String regex() {
    return texts.stream().allMatch(text -> text.endsWith("#") && !text.contains("*"))
        ? ""
        : regex.pattern();
  }

  public boolean matches(String topic) {
    return regex.matcher(topic).matches();
  }

  private static boolean covers(String shorter, String longer) {
    return shorter.isEmpty() ? !longer.isEmpty() : longer.startsWith(shorter + ".");
  }

  private static String prefixOf(String pattern) {
    return Arrays.stream(pattern.split("\\.", -1))
        .takeWhile(segment -> !segment.equals("*") && !segment.equals("#"))
        .collect(Collectors.joining("."));
  }

  private static String regexOf(String pattern) {
    if (pattern.equals("#")) {
      return ".*";
    }
    return pattern
        .replaceAll("[\\p{Punct}&&[^*#]]", "\\\\$0")
        .replace("*", "[^.]+")
        .replace("\\.#", "(?:\\..*)?");
  }
}
