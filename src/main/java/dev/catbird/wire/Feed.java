package dev.catbird.wire;

import dev.catbird.Catbird;
import dev.catbird.internal.client.StoredMessage;
import dev.catbird.stream.Page;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** The stream as all of a process's clients share it. No method waits for the database. */
final class Feed implements AutoCloseable {
  private final Window window = new Window(message -> ((StoredMessage) message).bodySize());
  private final Tail tail;
  private final CatchUp catchUp;

  Feed(Catbird catbird, String[] patterns, Outage outage) {
    this.catchUp = new CatchUp(catbird, patterns, window, outage);
    this.tail = new Tail(catbird, patterns, window, outage, catchUp::forgetBounds);
  }

  /**
   * What a grant allows after a position, or after now if there is none. The page's position has
   * moved unless there is nothing more yet. It fails with a {@link Gap} rather than skip anything.
   * Cancel it to stop waiting.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Cancelling cannot fail.
  CompletableFuture<Page> read(OptionalLong position, Grant grant) {
    CompletableFuture<Long> known = tail.head();
    CompletableFuture<Page> page =
        known.thenCompose(
            head -> {
              long after = position.orElse(head);
              return atHand(after, grant, head)
                  .map(CompletableFuture::completedFuture)
                  .orElseGet(() -> catchUp.read(after, grant, head));
            });
    // A future's cancellation does not reach the one that it depends on.
    page.whenComplete((result, error) -> known.cancel(false));
    return page;
  }

  /** As {@link #read}, if that needs no query. */
  Optional<Page> readAtHand(long after, Grant grant) {
    CompletableFuture<Long> head = tail.head();
    return head.cancel(false) ? Optional.empty() : atHand(after, grant, head.join());
  }

  /** Completes when there is more to read after a position. Cancel it to stop waiting. */
  CompletableFuture<?> more(long position) {
    return tail.beyond(position);
  }

  @Override
  public void close() {
    tail.close();
    catchUp.close();
  }

  private Optional<Page> atHand(long after, Grant grant, long head) {
    return after == head
        ? Optional.of(new Page(after, List.of(), after))
        : window.read(after, grant);
  }
}
