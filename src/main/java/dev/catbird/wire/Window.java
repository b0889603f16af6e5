package dev.catbird.wire;

import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The stretches of the stream that were read last, kept in memory for all clients. */
final class Window {
  static final int PAGE_MESSAGES = 1000;

  private static final long PAGE_BYTES = 1 << 20;
  private static final long MAX_BYTES = 16 << 20;
  private static final int BYTES_PER_SPAN = 512;

  /** By the position at which each ends. No two overlap. */
  private final NavigableMap<Long, Span> spans = new TreeMap<>();

  private final Set<Long> oldestFirst = new LinkedHashSet<>();
  private final ToIntFunction<Message> bodySize;
  private long bytes;

  /** Positions from {@code after} on, of which only the last can hold a message to render. */
  private record Span(long after, @Nullable Message message, List<String> topic, long bytes) {}

  Window(ToIntFunction<Message> bodySize) {
    this.bodySize = bodySize;
  }

  synchronized void add(Page page) {
    // Before adding, so that a page is there for its reader however large it is.
    while (bytes > MAX_BYTES) {
      remove(oldestFirst.iterator().next());
    }
    long after = page.after();
    for (Message message : page.messages()) {
      put(message.position(), new Span(after, message, split(message), size(message)));
      after = message.position();
    }
    if (after < page.position()) {
      put(page.position(), new Span(after, null, List.of(), BYTES_PER_SPAN));
    }
  }

  /** What a grant allows after a position, or nothing if the next position is not held. */
  synchronized Optional<Page> read(long after, Grant grant) {
    List<Message> messages = new ArrayList<>();
    long position = after;
    long size = 0;
    Iterator<Map.Entry<Long, Span>> later = spans.tailMap(after, false).entrySet().iterator();
    while (later.hasNext() && messages.size() < PAGE_MESSAGES && size < PAGE_BYTES) {
      Map.Entry<Long, Span> entry = later.next();
      Span span = entry.getValue();
      if (span.after() > position) {
        break;
      }
      position = entry.getKey();
      if (span.message() != null && grant.allows(span.topic())) {
        messages.add(span.message());
        size += span.bytes();
      }
    }
    return position == after ? Optional.empty() : Optional.of(new Page(after, messages, position));
  }

  /** Whether a stretch that is held ends at this position. */
  synchronized boolean reaches(long position) {
    return spans.containsKey(position);
  }

  synchronized void clear() {
    spans.clear();
    oldestFirst.clear();
    bytes = 0;
  }

  /** Merges a span with those that it overlaps, and with an empty one just before it. */
  private void put(long end, Span span) {
    long after = span.after();
    for (long key : List.copyOf(spans.subMap(after, true, end, true).keySet())) {
      Span old = spans.get(key);
      if (old != null && (key > span.after() || old.message() == null)) {
        after = Math.min(after, old.after());
        remove(key);
      }
    }
    Map.Entry<Long, Span> next = spans.higherEntry(end);
    if (next != null && next.getValue().after() < end) {
      after = Math.min(after, next.getValue().after());
      spans.put(next.getKey(), startingAfter(end, next.getValue()));
    }
    spans.put(end, startingAfter(after, span));
    oldestFirst.add(end);
    bytes += span.bytes();
  }

  private void remove(long end) {
    Span span = spans.remove(end);
    oldestFirst.remove(end);
    bytes -= span == null ? 0 : span.bytes();
  }

  private static Span startingAfter(long after, Span span) {
    return new Span(after, span.message(), span.topic(), span.bytes());
  }

  private static List<String> split(Message message) {
    return TopicPattern.split(message.topic());
  }

  private long size(Message message) {
    return BYTES_PER_SPAN
        + 2L * message.topic().length()
        + message.key().orElse("").length()
        + bodySize.applyAsInt(message);
  }
}
