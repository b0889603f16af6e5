package dev.catbird.cli;

import dev.catbird.Catbird;
import dev.catbird.codec.Json;
import dev.catbird.stream.Message;
import dev.catbird.stream.Page;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print the stream's messages as they come, one a line.")
final class TailCommand extends OperatorCommand implements Runnable {
  private static final int PAGE = 1000;
  private static final Duration WAIT = Duration.ofSeconds(1);

  @Parameters(
      paramLabel = "PATTERN",
      arity = "0..*",
      description = "Topics, where * is one segment and a final # any number. Default: all.")
  private List<String> patterns = new ArrayList<>();

  @Option(
      names = "--after",
      paramLabel = "POSITION",
      description = "Start after this position, instead of now.")
  private @Nullable Long after;

  @Option(names = "--from-oldest", description = "Start at the oldest message that is kept.")
  private boolean fromOldest;

  @Option(
      names = "--no-follow",
      description =
          "End at the stream's end. Starts at the oldest message, unless --after is given.")
  private boolean noFollow;

  @Option(names = "--limit", paramLabel = "N", description = "End after this many messages.")
  private long limit = Long.MAX_VALUE;

  TailCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    if (after != null && fromOldest) {
      throw new Failure(Exit.USAGE, "Give --after or --from-oldest, not both.");
    }
    if (limit < 1) {
      throw new Failure(Exit.USAGE, "--limit must be at least 1.");
    }
    connect(this::follow);
  }

  private void follow(Catbird catbird) {
    String[] topics = patterns.toArray(String[]::new);
    long position = start(catbird);
    if (!noFollow) {
      // Has a bad pattern or position refused before anything is announced.
      catbird.readAfter(position, 1, topics);
      host.note("Following the stream after position " + position + ".");
    }
    long left = limit;
    while (left > 0 && results.isRead() && !host.stop().isRequested()) {
      int size = (int) Math.min(left, PAGE);
      Page page =
          noFollow
              ? catbird.readAfter(position, size, topics)
              : catbird.readAfter(position, size, WAIT, topics);
      if (noFollow && page.messages().isEmpty()) {
        return;
      }
      page.messages().forEach(this::print);
      left -= page.messages().size();
      position = page.position();
    }
  }

  private long start(Catbird catbird) {
    if (after != null) {
      return after;
    }
    return fromOldest || noFollow ? catbird.oldestPosition() - 1 : catbird.lastPosition();
  }

  private Optional<Json> payload(Message message) {
    try {
      return Optional.of(message.payload(Json.class));
    } catch (IllegalArgumentException e) {
      host.note(
          "The payload at position " + message.position() + " is left out. " + e.getMessage());
      return Optional.empty();
    }
  }

  private void print(Message message) {
    Optional<Json> payload = payload(message);
    results.row(
        () ->
            List.of(
                message.position(), message.publishedAt(), message.topic(), message.key(), payload),
        () ->
            new Fields()
                .with("position", message.position())
                .with("id", message.id())
                .with("published_at", message.publishedAt())
                .with("topic", message.topic())
                .with("key", message.key())
                .with("headers", message.headers())
                .with("payload", payload));
  }
}
