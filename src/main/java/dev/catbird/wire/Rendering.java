package dev.catbird.wire;

import java.util.List;
import java.util.stream.Collectors;

/**
 * The HTML for one delivery.
 *
 * @param parts what a page swaps in one at a time. None is empty.
 * @param skipped whether a message was left out because its handler failed, which the page is told
 */
record Rendering(List<String> parts, boolean skipped) {
  private static final String MARKER = "<!--wire-->";
  private static final String NOT_A_MARKER = "<!--wire -->";

  static Rendering join(List<Rendering> all) {
    return new Rendering(
        all.stream().flatMap(rendering -> rendering.parts().stream()).toList(),
        all.stream().anyMatch(Rendering::skipped));
  }

  String html() {
    return String.join("", parts);
  }

  /** For wire.js to split. Raw markup may quote a user's text, so a part cannot keep a marker. */
  String markedHtml() {
    return parts.stream()
        .map(part -> part.replace(MARKER, NOT_A_MARKER))
        .collect(Collectors.joining(MARKER));
  }
}
