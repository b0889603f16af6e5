package dev.catbird.dashboard.internal;

import dev.catbird.Catbird;
import dev.catbird.dashboard.internal.templates.JteStreamGenerated;
import dev.catbird.http.Response;
import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The latest messages that match a pattern, the newest first. */
public record StreamPage(
    String pattern, List<Message> messages, long oldest, long last, Paging paging) {
  private static final int SIZE = 50;
  private static final int MOST_READ = 4 * SIZE;
  private static final Duration PATIENCE = Duration.ofMillis(200);

  static Response show(Visit visit) {
    Catbird catbird = visit.catbird();
    String pattern = visit.query().text("pattern").orElse("");
    String[] patterns = pattern.isEmpty() ? new String[0] : new String[] {pattern};
    long last = catbird.lastPosition();
    long oldest = catbird.oldestPosition();
    long top = Math.min(last, visit.query().number("after").map(n -> n - 1).orElse(last));
    if (top < oldest) {
      // There is nothing to read, but a bad pattern is still to be refused.
      catbird.readAfter(last, 1, patterns);
    }

    // The stream is read forwards only. So this steps back in stretches that grow while they hold
    // few matches, and shrink when one read does not get through them.
    List<Message> found = new ArrayList<>();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    long end = top;
    long stretch = SIZE;
    while (end >= oldest
        && found.size() < SIZE
        && (end == top || System.nanoTime() - deadline < 0)) {
      long through = end;
      long after = Math.max(oldest - 1, end - stretch);
      Page page = catbird.readAfter(after, (int) Math.min(MOST_READ, end - after), patterns);
      if (page.position() < end && end - after > 1) {
        stretch = Math.max(1, (end - after) / 4);
      } else {
        page.messages().stream().filter(m -> m.position() <= through).forEach(found::add);
        end = after;
        stretch *= 8;
      }
    }
    found.sort(Comparator.comparingLong(Message::position).reversed());
    long reached = found.size() > SIZE ? found.get(SIZE - 1).position() : end + 1;
    Paging paging =
        new Paging(
            visit.link("/stream").with("pattern", pattern),
            visit.query().text("after"),
            Optional.of(reached).filter(position -> position > oldest).map(String::valueOf));
    return visit.page(
        JteStreamGenerated::render,
        new StreamPage(pattern, found.stream().limit(SIZE).toList(), oldest, last, paging));
  }
}
