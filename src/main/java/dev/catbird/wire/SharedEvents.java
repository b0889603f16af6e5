package dev.catbird.wire;

import dev.catbird.http.Event;
import dev.catbird.http.Request;
import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Renders pages as events, once for all the clients that are due the same messages. */
final class SharedEvents {
  private static final long MAX_BYTES = 4 << 20;
  private static final int BYTES_PER_MESSAGE = 128;

  private final Renderer renderer;
  private final Map<Key, Optional<Event>> events = new ConcurrentHashMap<>();
  private final AtomicLong bytes = new AtomicLong();

  private record Key(List<Long> messages, long position) {}

  SharedEvents(Renderer renderer) {
    this.renderer = renderer;
  }

  /** Empty if the handlers wrote nothing. */
  Optional<Event> render(Page page, Request request) {
    if (page.messages().isEmpty()) {
      return Optional.empty();
    }
    Key key = new Key(page.messages().stream().map(Message::position).toList(), page.position());
    Optional<Event> shared = events.get(key);
    return shared != null ? shared : renderAnew(key, page, request);
  }

  /** Handlers may show more than the messages, so what they wrote is not kept for long. */
  void clear() {
    events.clear();
    bytes.set(0);
  }

  private Optional<Event> renderAnew(Key key, Page page, Request request) {
    AtomicBoolean personal = new AtomicBoolean();
    String html =
        renderer.render(
            page.messages(),
            () -> {
              personal.set(true);
              return request;
            });
    Optional<Event> event =
        html.isEmpty()
            ? Optional.empty()
            : Optional.of(Event.of(html).withId(Long.toString(page.position())));
    if (!personal.get()) {
      long size = html.length() + (long) BYTES_PER_MESSAGE * page.messages().size();
      if (bytes.addAndGet(size) > MAX_BYTES) {
        clear();
      }
      events.put(key, event);
    }
    return event;
  }
}
