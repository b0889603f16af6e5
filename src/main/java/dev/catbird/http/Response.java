package dev.catbird.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.error.internal.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A status, headers, and either a body or an open stream of events. It is immutable. */
public final class Response {
  private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Pattern HEADER_VALUE = Pattern.compile("[\\t\\x20-\\x7e]*");
  private static final Duration HEARTBEAT = Duration.ofSeconds(15);

  private final int status;
  private final List<Map.Entry<String, String>> headers;
  private final byte[] body;
  private final @Nullable Events events;

  record Events(Duration heartbeat, Consumer<EventStream> onOpen) {}

  private Response(
      int status, List<Map.Entry<String, String>> headers, byte[] body, @Nullable Events events) {
    this.status = Require.between("The status", status, 200, 599);
    this.headers = headers;
    this.body = body;
    this.events = events;
  }

  /** A response with no body. */
  public static Response empty(int status) {
    return new Response(status, List.of(), new byte[0], null);
  }

  /** A response with a copy of this body. */
  public static Response of(int status, String contentType, byte[] body) {
    return new Response(status, List.of(), Require.present("The body", body).clone(), null)
        .withType(contentType);
  }

  /** A response of plain text, in UTF-8. */
  public static Response text(int status, String text) {
    return of(status, "text/plain;charset=utf-8", text.getBytes(UTF_8));
  }

  /** The markup is sent as it stands. */
  public static Response html(int status, String html) {
    return of(status, "text/html;charset=utf-8", html.getBytes(UTF_8));
  }

  /** Status 303, which a browser follows with a {@code GET}. The location is percent-encoded. */
  public static Response redirect(String location) {
    return empty(303).withHeader("Location", location);
  }

  /** As {@link #events(Duration, Consumer)}, with a heartbeat of 15 seconds. */
  public static Response events(Consumer<EventStream> onOpen) {
    return events(HEARTBEAT, onOpen);
  }

  /**
   * Server-sent events. The stream stays open after {@code onOpen} has returned, and holds no
   * thread.
   *
   * @param heartbeat how often an idle stream is sent a comment, which keeps proxies from closing
   *     it and finds clients that have gone. A client that takes none of what waits for it from one
   *     heartbeat to the next is dropped.
   */
  public static Response events(Duration heartbeat, Consumer<EventStream> onOpen) {
    Events events =
        new Events(
            Require.atLeast("The heartbeat", heartbeat, Duration.ofMillis(10)),
            Require.present("The stream's consumer", onOpen));
    return new Response(200, List.of(), new byte[0], events)
        .withType("text/event-stream;charset=utf-8")
        .withHeader("Cache-Control", "no-store")
        // nginx would hold events back until its buffer is full.
        .withHeader("X-Accel-Buffering", "no");
  }

  /**
   * A copy with one more header, beside any of the same name.
   *
   * @throws IllegalArgumentException if it holds a line break, or anything but printable ASCII
   */
  public Response withHeader(String name, String value) {
    if (!HEADER_NAME.matcher(Require.present("The header's name", name)).matches()) {
      throw new IllegalArgumentException(
          "A header's name is empty, or holds a space, a separator or a line break.");
    }
    if (!HEADER_VALUE.matcher(Require.present("Header " + name, value)).matches()) {
      throw new IllegalArgumentException(
          "Header %s holds a line break, or more than printable ASCII. Percent-encode it."
              .formatted(name));
    }
    List<Map.Entry<String, String>> more = new ArrayList<>(headers);
    more.add(Map.entry(name, value));
    return new Response(status, List.copyOf(more), body, events);
  }

  public int status() {
    return status;
  }

  List<Map.Entry<String, String>> headers() {
    return headers;
  }

  byte[] body() {
    return body;
  }

  @Nullable Events stream() {
    return events;
  }

  private Response withType(String contentType) {
    return withHeader("Content-Type", contentType).withHeader("X-Content-Type-Options", "nosniff");
  }
}
