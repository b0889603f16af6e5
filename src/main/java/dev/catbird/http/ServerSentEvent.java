package dev.catbird.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.error.internal.Require;
import java.time.Duration;
import java.util.Arrays;

/** A server-sent event. It is immutable and encoded once, so many streams can share one. */
public final class ServerSentEvent {
  static final ServerSentEvent HEARTBEAT = new ServerSentEvent(":\n\n");

  private final byte[] bytes;

  private ServerSentEvent(String text) {
    this(text.getBytes(UTF_8));
  }

  private ServerSentEvent(byte[] bytes) {
    this.bytes = bytes;
  }

  /** An event of the default name, {@code message}. Each line break arrives as a line feed. */
  public static ServerSentEvent of(String data) {
    String lines =
        Require.present("The data", data).indexOf('\r') < 0
            ? data
            : data.replace("\r\n", "\n").replace('\r', '\n');
    return new ServerSentEvent("data: " + lines.replace("\n", "\ndata: ") + "\n\n");
  }

  /** Tells a browser how long to wait before it reconnects, and fires nothing there. */
  public static ServerSentEvent retry(Duration delay) {
    return new ServerSentEvent(
        "retry: " + Require.notNegative("The delay", delay).toMillis() + "\n\n");
  }

  /**
   * A copy that fires the listeners of this name.
   *
   * @throws IllegalArgumentException if the name holds a line break or another control character
   */
  public ServerSentEvent withName(String name) {
    return with("event", Require.name("An event's name", name));
  }

  /**
   * A copy with the id that a browser sends as {@code Last-Event-ID} when it reconnects.
   *
   * @throws IllegalArgumentException if the id holds a line break or another control character
   */
  public ServerSentEvent withId(String id) {
    return with("id", Require.name("An event's id", id));
  }

  byte[] bytes() {
    return bytes;
  }

  /** Last, because of two fields of one name a browser takes the later. */
  private ServerSentEvent with(String field, String value) {
    byte[] ending = (field + ": " + value + "\n\n").getBytes(UTF_8);
    int blankLine = bytes.length - 1;
    byte[] longer = Arrays.copyOf(bytes, blankLine + ending.length);
    System.arraycopy(ending, 0, longer, blankLine, ending.length);
    return new ServerSentEvent(longer);
  }
}
