package dev.catbird.wire;

import dev.catbird.http.ServerSentEvent;

/** A client's position is not on the stream, so it cannot go on without missing something. */
final class Gap extends RuntimeException {
  private Gap(String message) {
    super(message, null, false, false);
  }

  static Gap expired(long position) {
    return new Gap(
        "Retention has removed messages after position " + position + ". Load the page again.");
  }

  static Gap beyondEnd(long position) {
    return new Gap(
        "Position " + position + " lies beyond the end of the stream. Load the page again.");
  }

  ServerSentEvent event() {
    return ServerSentEvent.of(reason()).withName("gap");
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
