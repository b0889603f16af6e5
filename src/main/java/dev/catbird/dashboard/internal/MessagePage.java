package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteMessageGenerated;
import dev.catbird.http.Response;
import dev.catbird.stream.Message;
import java.util.Optional;
import java.util.stream.Stream;

/** One message of the stream. */
public record MessagePage(Message message, Optional<Redaction.Value> headers) {
  static Response show(Visit visit) {
    Message message = find(visit);
    return visit.page(
        JteMessageGenerated::render,
        new MessagePage(message, visit.redaction().headers(message.topic(), message.headers())));
  }

  static Response download(Visit visit) {
    return visit.redaction().message(find(visit)).download("message-" + visit.id());
  }

  private static Message find(Visit visit) {
    long position = visit.id();
    return Stream.of(position)
        .filter(wanted -> wanted > 0 && wanted <= visit.catbird().lastPosition())
        .flatMap(wanted -> visit.catbird().readAfter(wanted - 1, 1).messages().stream())
        .findFirst()
        .orElseThrow(() -> new Rejection(404, "There is no message at position " + position + "."));
  }
}
