package dev.catbird.cli;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Settings under fixed keys. An unknown key is refused before any is read. */
final class Section {
  private static final LevenshteinDistance NEAR = new LevenshteinDistance(2);

  private final Setting whole;
  private final Map<String, Setting> entries;

  Section(Setting whole, Map<String, Setting> entries, List<String> allowed) {
    this.whole = whole;
    this.entries = entries;
    entries.forEach(
        (key, setting) -> {
          if (!allowed.contains(key)) {
            throw setting.error("this key is not known here. " + advice(key, allowed));
          }
        });
  }

  Setting required(String key) {
    return optional(key).orElseThrow(() -> whole.missing(key));
  }

  Optional<Setting> optional(String key) {
    return Optional.ofNullable(entries.get(key));
  }

  /** A subsection, which is empty if it was left out. */
  Section section(String key, List<String> allowed) {
    return optional(key)
        .map(setting -> setting.section(allowed))
        .orElseGet(() -> new Section(whole, Map.of(), allowed));
  }

  /** Keys of the user's own choosing under this one, or none. */
  Map<String, Setting> entries(String key) {
    return optional(key).map(Setting::entries).orElse(Map.of());
  }

  /** The value as changed by a key's setting, or as it was if the key is absent. */
  <T> T apply(String key, T value, BiFunction<T, Setting, T> change) {
    return optional(key)
        .map(setting -> setting.checked(() -> change.apply(value, setting)))
        .orElse(value);
  }

  private static String advice(String key, List<String> allowed) {
    return allowed.stream()
        .filter(known -> NEAR.apply(key.toLowerCase(Locale.ROOT), known) >= 0)
        .min(Comparator.comparing(known -> NEAR.apply(key.toLowerCase(Locale.ROOT), known)))
        .map(known -> "Did you mean " + known + "?")
        .orElse("Check its indentation, or use one of " + String.join(", ", allowed) + ".");
  }
}
