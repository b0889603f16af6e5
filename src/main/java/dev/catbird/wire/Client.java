package dev.catbird.wire;

import dev.catbird.http.EventStream;
import dev.catbird.http.Request;
import dev.catbird.http.ServerSentEvent;
import dev.catbird.stream.Page;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One event stream's way along the feed. It reads its next page only when the last has left, so a
 * slow client falls behind and nothing piles up for it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches receive.
final class Client {
  private static final Logger LOG = LoggerFactory.getLogger(Wire.class);

  private final Shared shared;
  private final EventStream stream;
  private final Request request;
  private final Grant grant;
  private final Instant expiry;
  private volatile OptionalLong position;
  private volatile @Nullable CompletableFuture<?> waiting;

  /** The position that the browser would reconnect with, if it has one. */
  private OptionalLong told;

  record Shared(Feed feed, SharedEvents events, Executor threads, Clock clock) {}

  Client(
      Shared shared,
      EventStream stream,
      Request request,
      Tokens.Verified access,
      OptionalLong position) {
    this.shared = shared;
    this.stream = stream;
    this.request = request;
    this.grant = access.grant();
    this.expiry = access.expiry();
    this.position = position;
    this.told = OptionalLong.empty();
  }

  void start() {
    stream.onClose(this::stopWaiting);
    readSoon();
  }

  /** A browser then reconnects, and is refused unless its URL gives it a new token. */
  void closeIfExpired() {
    if (!shared.clock().instant().isBefore(expiry)) {
      close();
    }
  }

  /** Keeps a page whose topics are quiet from falling behind retention. */
  synchronized void tellPosition() {
    if (position.isPresent() && !position.equals(told)) {
      told = position;
      String id = Long.toString(told.getAsLong());
      stream.send(ServerSentEvent.of(id).withName("position").withId(id));
    }
  }

  void close() {
    stream.close();
  }

  private void readSoon() {
    shared.threads().execute(this::read);
  }

  private void read() {
    if (stream.isOpen()) {
      whileOpen(shared.feed().read(position, grant))
          .whenCompleteAsync(this::receive, shared.threads());
    }
  }

  private void receive(@Nullable Page page, @Nullable Throwable error) {
    if (page == null) {
      if (error != null && error.getCause() instanceof Gap gap) {
        stream.send(gap.event());
      }
      close();
      return;
    }
    try {
      deliver(page);
    } catch (RuntimeException | Error e) {
      LOG.error("An event stream failed, and is closed.", e);
      close();
    }
  }

  private void deliver(Page page) {
    List<ServerSentEvent> events = shared.events().render(page, request);
    closeIfExpired();
    synchronized (this) {
      position = OptionalLong.of(page.position());
      if (!events.isEmpty()) {
        told = position;
        events.forEach(stream::send);
      } else if (told.isEmpty()) {
        tellPosition();
      }
    }
    if (page.position() > page.after()) {
      stream.whenSent(this::readSoon);
    } else {
      awaitMore(page.position());
    }
  }

  private void awaitMore(long after) {
    whileOpen(shared.feed().more(after)).thenRun(this::readSoon);
  }

  /** Has the stream's closing cancel a wait. */
  private <T> CompletableFuture<T> whileOpen(CompletableFuture<T> wait) {
    waiting = wait;
    if (!stream.isOpen()) {
      stopWaiting();
    }
    return wait;
  }

  private void stopWaiting() {
    CompletableFuture<?> more = waiting;
    if (more != null) {
      more.cancel(false);
    }
  }
}
