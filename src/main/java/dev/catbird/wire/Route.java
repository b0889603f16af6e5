package dev.catbird.wire;

import dev.catbird.http.Request;
import dev.catbird.stream.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A pattern and its handler. */
final class Route {
  private static final Logger LOG = LoggerFactory.getLogger(Renderer.class);
  private static final long QUIET_NANOS = Duration.ofSeconds(10).toNanos();

  private final TopicPattern pattern;
  private final FragmentHandler handler;
  private final AtomicLong lastLogged = new AtomicLong(System.nanoTime() - QUIET_NANOS);

  Route(TopicPattern pattern, FragmentHandler handler) {
    this.pattern = pattern;
    this.handler = handler;
  }

  TopicPattern pattern() {
    return pattern;
  }

  Rendering render(
      Map<String, String> variables,
      List<Message> messages,
      Supplier<Request> request,
      Supplier<Fragment> fragments) {
    try {
      Fragment fragment = fragments.get();
      handler.render(new Match(variables, messages, request), fragment);
      return new Rendering(fragment.finish(), false);
    } catch (Exception e) {
      if (messages.size() > 1) {
        return Rendering.join(
            messages.stream()
                .map(message -> render(variables, List.of(message), request, fragments))
                .toList());
      }
      log(messages.get(0), e);
      return new Rendering(List.of(), true);
    }
  }

  /** Thousands of clients may meet the same fault at once. */
  private void log(Message message, Exception error) {
    long now = System.nanoTime();
    long last = lastLogged.get();
    if (now - last >= QUIET_NANOS && lastLogged.compareAndSet(last, now)) {
      LOG.error(
          "The handler of \"{}\" failed on the message at position {}, which pages will not see."
              + " Its failures of the next 10 seconds are not logged.",
          pattern.text(),
          message.position(),
          error);
    }
  }
}
