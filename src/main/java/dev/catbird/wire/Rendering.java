package dev.catbird.wire;

import java.util.List;
import java.util.stream.Collectors;

/**
 * The HTML for one delivery.
 *
 * @param skipped whether a message was left out because its handler failed, which the page is told
 */
record Rendering(String html, boolean skipped) {
  static Rendering join(List<Rendering> parts) {
    return new Rendering(
        parts.stream().map(Rendering::html).collect(Collectors.joining()),
        parts.stream().anyMatch(Rendering::skipped));
  }
}
