package dev.catbird.wire;

import dev.catbird.http.Request;
import dev.catbird.http.ServerSentEvent;
import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Renders pages as events, once for all the clients that are due the same messages. */
final class SharedEvents {
  private static final long MAX_BYTES = 4 << 20;
  private static final int BYTES_PER_MESSAGE = 128;
  private static final ServerSentEvent SKIPPED =
      ServerSentEvent.of("A message could not be rendered. The server's log has the cause.")
          .withName("skipped");

  private final Renderer renderer;
  private final Map<Key, List<ServerSentEvent>> events = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();

  private record Key(List<Long> messages, long position) {}

  SharedEvents(Renderer renderer) {
    this.renderer = renderer;
  }

  /** Empty if there is nothing to tell. Otherwise the last has the page's position as its id. */
  List<ServerSentEvent> render(Page page, Request request) {
    if (page.messages().isEmpty()) {
      return List.of();
    }
    Key key = new Key(page.messages().stream().map(Message::position).toList(), page.position());
    List<ServerSentEvent> shared = events.get(key);
    return shared != null ? shared : renderAnew(key, page, request);
  }

  /** Handlers may show more than the messages, so what they wrote is not kept for long. */
  void clear() {
    events.clear();
    bytes.set(0);
  }

  private List<ServerSentEvent> renderAnew(Key key, Page page, Request request) {
    AtomicBoolean personal = new AtomicBoolean();
    Rendering rendering =
        renderer.render(
            page.messages(),
            () -> {
              personal.set(true);
              return request;
            });
    String html = rendering.markedHtml();
    List<ServerSentEvent> rendered =
        toEvents(html, rendering.skipped(), Long.toString(page.position()));
    if (!personal.get()) {
      long size = html.length() + (long) BYTES_PER_MESSAGE * page.messages().size();
      if (bytes.addAndGet(size) > MAX_BYTES) {
        clear();
      }
      events.put(key, rendered);
    }
    return rendered;
  }

  /** The id comes last, so that a client that is cut off in between gets both again. */
  private static List<ServerSentEvent> toEvents(String html, boolean skipped, String id) {
    if (html.isEmpty()) {
      return skipped ? List.of(SKIPPED.withId(id)) : List.of();
    }
    ServerSentEvent event = ServerSentEvent.of(html).withId(id);
    return skipped ? List.of(SKIPPED, event) : List.of(event);
  }
}
