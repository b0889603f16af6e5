package dev.catbird.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Names with any number of values each: a query, a form, or headers. */
final class Fields {
  static final int MAX_FORM_BYTES = 256 * 1024;
  static final Fields NONE = new Fields(Map.of());

  private static final String FORM_TYPE = "application/x-www-form-urlencoded";

  private final Map<String, List<String>> values;

  Fields(Map<String, List<String>> values) {
    this.values = values;
  }

  static Fields decode(@Nullable String encoded) throws Refusal {
    if (encoded == null) {
      return NONE;
    }
    Map<String, List<String>> values = new LinkedHashMap<>();
    try {
      for (String pair : encoded.split("&", -1)) {
        String[] parts = pair.split("=", 2);
        values
            .computeIfAbsent(URLDecoder.decode(parts[0], UTF_8), name -> new ArrayList<>(1))
            .add(parts.length == 1 ? "" : URLDecoder.decode(parts[1], UTF_8));
      }
    } catch (IllegalArgumentException e) {
      throw new Refusal(400, "The query or form has a \"%\" without two hex digits after it.");
    }
    return new Fields(values);
  }

  static boolean isForm(String method, @Nullable String contentType) {
    return method.equals("POST")
        && contentType != null
        && contentType.split(";", 2)[0].strip().equalsIgnoreCase(FORM_TYPE);
  }

  static void requireFormSize(long bytes) throws Refusal {
    if (bytes > MAX_FORM_BYTES) {
      throw new Refusal(
          413, "The form is larger than the limit of " + MAX_FORM_BYTES / 1024 + " KiB.");
    }
  }

  Optional<String> first(String name) {
    return all(name).stream().findFirst();
  }

  List<String> all(String name) {
    return List.copyOf(values.getOrDefault(name, List.of()));
  }
}
