package dev.catbird.wire;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.catbird.Catbird;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.stream.Cursor;
import dev.catbird.stream.Page;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;

/** Answers polls, each at once with what there is. */
final class Polls {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Catbird catbird;
  private final Feed feed;
  private final Renderer renderer;

  Polls(Catbird catbird, Feed feed, Renderer renderer) {
    this.catbird = catbird;
    this.feed = feed;
    this.renderer = renderer;
  }

  Response fromPosition(Request request, Grant grant, OptionalLong position) {
    try {
      return answer(request, read(position, grant));
    } catch (ExecutionException e) {
      return e.getCause() instanceof Gap gap ? gone(gap) : unavailable();
    } catch (TimeoutException e) {
      return unavailable();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return unavailable();
    }
  }

  Response fromCursor(Request request, Grant grant, String name) {
    Cursor cursor = catbird.cursor(name, grant.topicArray());
    long position = cursor.position();
    try {
      Page page =
          feed.readAtHand(position, grant).orElseGet(() -> cursor.read(Window.PAGE_MESSAGES));
      Response response = answer(request, page);
      // Of two pages that poll at once, the one that moves the cursor gets the messages.
      return page.position() == page.after() || cursor.acknowledge(page)
          ? response
          : Response.empty(204);
    } catch (PositionExpiredException e) {
      // Or no new page could ever get past this.
      cursor.acknowledge(e.oldestPosition() - 1);
      return gone(Gap.expired(position));
    }
  }

  /** Goes on past what the grant does not allow, so that a page that is behind catches up. */
  private Page read(OptionalLong position, Grant grant)
      throws ExecutionException, InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    OptionalLong after = position;
    while (true) {
      Page page = await(feed.read(after, grant));
      if (!page.messages().isEmpty()
          || page.position() == page.after()
          || System.nanoTime() - deadline > 0) {
        return page;
      }
      after = OptionalLong.of(page.position());
    }
  }

  private static Page await(Future<Page> read)
      throws ExecutionException, InterruptedException, TimeoutException {
    try {
      return read.get(PATIENCE.toNanos(), NANOSECONDS);
    } finally {
      read.cancel(false);
    }
  }

  private Response answer(Request request, Page page) {
    Rendering rendering = renderer.render(page.messages(), () -> request);
    // htmx by itself has no use for the markers, and would pile them up in the page.
    String html =
        request.header("HX-Request").isPresent() ? rendering.html() : rendering.markedHtml();
    Response response =
        (html.isEmpty() ? Response.empty(204) : Response.html(200, html))
            .withHeader("Wire-Position", Long.toString(page.position()));
    // htmx fires this by itself, so pages without wire.js hear of it too.
    return rendering.skipped() ? response.withHeader("HX-Trigger", "wire:skipped") : response;
  }

  private static Response gone(Gap gap) {
    return Response.text(410, gap.reason());
  }

  static Response unavailable() {
    return Response.text(503, "The stream cannot be read just now. Try again.");
  }
}
