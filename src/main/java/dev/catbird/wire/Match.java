package dev.catbird.wire;

import dev.catbird.http.Request;
import dev.catbird.stream.Message;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Supplier;

/** The messages of one delivery that matched a pattern with the same values for its variables. */
public final class Match {
  private final Map<String, String> variables;
  private final List<Message> messages;
  private final Supplier<Request> request;

  Match(Map<String, String> variables, List<Message> messages, Supplier<Request> request) {
    this.variables = variables;
    this.messages = List.copyOf(messages);
    this.request = request;
  }

  /**
   * The segment that stood where the pattern has {@code {name}}.
   *
   * @throws IllegalArgumentException if the pattern has no such variable
   */
  public String variable(String name) {
    String value = variables.get(name);
    if (value == null) {
      throw new IllegalArgumentException(
          "The pattern has no variable {%s}. It has %s."
              .formatted(name, new TreeSet<>(variables.keySet())));
    }
    return value;
  }

  /** At least one, in the stream's order. */
  public List<Message> messages() {
    return messages;
  }

  /** The newest of the messages. */
  public Message last() {
    return messages.get(messages.size() - 1);
  }

  /**
   * The poll, or the request that opened the event stream. HTML that was written without asking for
   * it is shared between the event streams that are due the same messages.
   */
  public Request request() {
    return request.get();
  }
}
