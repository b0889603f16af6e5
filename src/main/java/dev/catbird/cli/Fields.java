package dev.catbird.cli;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.LinkedHashMap;
import java.util.Map;

/** Named values in order: one JSON object, or one record for people. */
final class Fields {
  private final Map<String, Object> values = new LinkedHashMap<>();

  Fields with(String name, Object value) {
    values.put(name, value);
    return this;
  }

  @JsonValue
  Map<String, Object> values() {
    return values;
  }
}
