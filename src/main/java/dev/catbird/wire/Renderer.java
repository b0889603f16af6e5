package dev.catbird.wire;

import dev.catbird.error.internal.Require;
import dev.catbird.http.Request;
import dev.catbird.stream.Message;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** Maps topic patterns to the handlers that write HTML for them. It is immutable. */
public final class Renderer {
  private static final int MAX_PATTERNS = 100;

  private final List<Route> routes;

  private record Group(Route route, Map<String, String> variables) {}

  private Renderer(List<Route> routes) {
    this.routes = routes;
  }

  /** A renderer with one handler. See {@link #with}. */
  public static Renderer of(String pattern, FragmentHandler handler) {
    return new Renderer(List.of()).with(pattern, handler);
  }

  /**
   * A copy with one more handler, of 100 at most. A message goes to every handler that it matches.
   *
   * @param pattern in which {@code {name}} is one segment that the handler can ask for, {@code *}
   *     is one segment, and a final {@code #} is zero or more
   */
  public Renderer with(String pattern, FragmentHandler handler) {
    Require.between("The number of handlers", routes.size() + 1, 1, MAX_PATTERNS);
    List<Route> more = new ArrayList<>(routes);
    more.add(
        new Route(TopicPattern.withVariables(pattern), Require.present("The handler", handler)));
    return new Renderer(List.copyOf(more));
  }

  /**
   * The HTML for some messages, such as those that a page starts with. Fragments come in the order
   * of their newest messages, so that the newest has the last word on an element.
   */
  public String render(Request request, List<Message> messages) {
    Require.present("The request", request);
    Require.present("The list of messages", messages);
    return render(messages, () -> request, Fragment::forNewPage).html();
  }

  Rendering render(List<Message> messages, Supplier<Request> request) {
    return render(messages, request, Fragment::forDelivery);
  }

  private Rendering render(
      List<Message> messages, Supplier<Request> request, Supplier<Fragment> fragments) {
    Map<Group, List<Message>> groups = new LinkedHashMap<>();
    for (Message message : messages) {
      List<String> topic = TopicPattern.split(message.topic());
      for (Route route : routes) {
        if (route.pattern().matches(topic)) {
          Group group = new Group(route, route.pattern().bind(topic));
          List<Message> matched =
              Objects.requireNonNullElse(groups.remove(group), new ArrayList<>());
          matched.add(message);
          groups.put(group, matched);
        }
      }
    }
    List<Rendering> parts = new ArrayList<>();
    groups.forEach(
        (group, matched) ->
            parts.add(group.route().render(group.variables(), matched, request, fragments)));
    return Rendering.join(parts);
  }

  /** What is worth reading from the stream. */
  String[] patterns() {
    return routes.stream().map(route -> route.pattern().text()).distinct().toArray(String[]::new);
  }
}
