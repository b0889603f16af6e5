package dev.catbird.wire;

import dev.catbird.Catbird;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.stream.Page;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * Reads for clients whose position the window does not hold. They take turns on one thread, and
 * each first looks at what those before it found, so a crowd costs what one of them does.
 */
final class CatchUp implements AutoCloseable {
  /** From further back, a client's own topics are found through the index, and not shared. */
  private static final long SHARED_POSITIONS = 100_000;

  private static final long REST_AFTER_FAILURE = Duration.ofMillis(500).toNanos();

  private final Catbird catbird;
  private final String[] patterns;
  private final Window window;
  private final Outage outage;
  private final ExecutorService thread = Threads.pool("catch-up", 1);

  // What is known of the stream's bounds. Only the thread touches these.
  private long prunedThrough;
  private long last;
  private long lastAskedAt = System.nanoTime();
  private @Nullable RuntimeException failure;
  private long failedAt;

  CatchUp(Catbird catbird, String[] patterns, Window window, Outage outage) {
    this.catbird = catbird;
    this.patterns = patterns;
    this.window = window;
    this.outage = outage;
  }

  /** Fails with a {@link Gap} if the position is not on the stream. */
  CompletableFuture<Page> read(long after, Grant grant, long head) {
    long askedAt = System.nanoTime();
    return CompletableFuture.supplyAsync(
        () -> window.read(after, grant).orElseGet(() -> query(after, grant, head, askedAt)),
        thread);
  }

  /** The stream has gone back, so what was known of its bounds is wrong. */
  void forgetBounds() {
    thread.execute(
        () -> {
          prunedThrough = 0;
          last = 0;
        });
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private Page query(long after, Grant grant, long head, long askedAt) {
    // Those who queued behind a read that failed do not each wait for a timeout of their own.
    if (failure != null && askedAt - failedAt < REST_AFTER_FAILURE) {
      throw failure;
    }
    try {
      Page page = after > head ? ahead(after, askedAt) : behind(after, grant, head);
      outage.worked();
      return page;
    } catch (Gap gap) {
      throw gap;
    } catch (IllegalArgumentException e) {
      // The stream has gone back, and the tail has yet to find out.
      throw Gap.beyondEnd(after);
    } catch (RuntimeException e) {
      failure = e;
      failedAt = System.nanoTime();
      if (!thread.isShutdown()) {
        outage.failed(e);
      }
      throw e;
    }
  }

  /** The tail may merely lag. But after a restore from a backup, pages are ahead of the stream. */
  private Page ahead(long after, long askedAt) {
    if (after > last && askedAt - lastAskedAt >= 0) {
      lastAskedAt = System.nanoTime();
      last = catbird.lastPosition();
    }
    if (after > last) {
      throw Gap.beyondEnd(after);
    }
    return new Page(after, List.of(), after);
  }

  private Page behind(long after, Grant grant, long head) {
    while (after >= prunedThrough) {
      try {
        return head - after > SHARED_POSITIONS
            ? catbird.readAfter(after, Window.PAGE_MESSAGES, grant.topicArray())
            : shared(after, grant);
      } catch (PositionExpiredException e) {
        prunedThrough = e.oldestPosition() - 1;
      }
    }
    throw Gap.expired(after);
  }

  /**
   * Starts at a round position, so that the read also serves those who are a little further back,
   * unless what lies just before has been read already.
   */
  private Page shared(long after, Grant grant) {
    long from =
        window.reaches(after)
            ? after
            : Math.max(prunedThrough, after - after % Window.PAGE_MESSAGES);
    while (true) {
      Page page = catbird.readAfter(from, Window.PAGE_MESSAGES, patterns);
      window.add(page);
      Optional<Page> allowed = window.read(after, grant);
      if (allowed.isPresent()) {
        return allowed.get();
      }
      if (page.messages().isEmpty() && page.position() <= after) {
        throw Gap.beyondEnd(after);
      }
      // Large messages have ended the page early.
      from = after;
    }
  }
}
