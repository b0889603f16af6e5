package dev.catbird.bench;

import java.util.HashMap;
import java.util.Map;

/** The numbers by name with which a contender is opened. */
final class Settings {
  private Settings() {}

  static Map<String, Integer> with(Map<String, Integer> settings, String name, int value) {
    Map<String, Integer> extended = new HashMap<>(settings);
    extended.put(name, value);
    return extended;
  }
}
