package dev.catbird.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.examples.WireServlet;
import dev.catbird.http.Handler;
import dev.catbird.http.Response;
import dev.catbird.http.ServletAdapter;
import dev.catbird.support.Browser;
import dev.catbird.support.Wait;
import dev.catbird.support.WebServer;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** wire.js in Chromium, on Tomcat, under a strict content security policy. */
@Tag("system")
class ScriptTest extends WireFixture {
  private static final String HTMX = "/META-INF/resources/webjars/htmx.org/2.0.8/dist/htmx.min.js";
  private static final String MARKUP = "\"><img src=x onerror=alert(1)>";
  private static final String PAGE =
      """
      <!doctype html><link rel="icon" href="data:,">
      <script src="/htmx.js"></script><script src="/wire/wire.js"></script>
      <ul id="pushed" data-wire-events="%1$s"></ul>
      <ul id="polled" data-wire-poll="%2$s&after=0" data-wire-seconds="0.1"></ul>
      <ul id="plain" hx-get="%3$s" hx-trigger="every 100ms" hx-swap="beforeend"></ul>
      <ul id="lost" data-wire-events="%1$s&after=99"></ul>
      """;
  private static final Renderer ITEMS =
      Renderer.of(
          "note",
          (match, out) ->
              match.messages().stream()
                  .map(message -> message.payload(String.class))
                  .forEach(text -> out.element("li").attribute("title", text).text(text).end()));

  /** Stands for a proxy whose server is away: how many more event streams it answers with 502. */
  private final AtomicInteger badGateways = new AtomicInteger();

  private Browser browser;

  @Test
  void everyTransportShowsEachMessageOnceAndAsText() throws Exception {
    wire = builder(catbird(), ITEMS).build();
    server = db.closeLater(tomcat());
    db.closeLater(wire);
    browser = db.closeLater(new Browser());
    browser.open(server.url("/"));
    awaitState("#pushed", "live");
    awaitState("#lost", "stale");

    catbird().publish("note", MARKUP);
    awaitItems(MARKUP);
    assertThat(browser.find("li").getDomAttribute("title")).isEqualTo(MARKUP);
    assertThat(browser.errors()).isEmpty();

    // Ends the stream, and lets its token be valid again by the time that the browser is back.
    badGateways.set(1);
    endStreams();
    catbird().publish("note", "meanwhile");
    awaitItems(MARKUP, "meanwhile");
    assertThat(badGateways).hasValue(0);

    browser
        .driver()
        .executeScript(
            "document.body.addEventListener('wire:skipped', e => e.target.title = 'told')");
    catbird().publish("note", new int[] {1});
    Wait.until(() -> browser.texts("ul[title=told]").size() == 3);

    // As htmx restores a page from its history.
    browser
        .driver()
        .executeScript(
            "for (const ul of document.querySelectorAll('[data-wire-state=live]')) ul.replaceWith(ul.cloneNode(true))");
    catbird().publish("note", "back");
    awaitItems(MARKUP, "meanwhile", "back");

    now = now.plusSeconds(7200);
    awaitState("#polled", "stale");
  }

  /** The event streams' token is the first to expire. */
  private void endStreams() {
    now = now.plusSeconds(60);
    Wait.until(() -> wire.clientCount() == 0);
    now = now.minusSeconds(60);
  }

  private WebServer tomcat() throws Exception {
    Filter proxy =
        (request, response, chain) -> {
          String accepted = ((HttpServletRequest) request).getHeader("Accept");
          if ("text/event-stream".equals(accepted) && badGateways.compareAndSet(1, 0)) {
            ((HttpServletResponse) response).setStatus(502);
          } else {
            chain.doFilter(request, response);
          }
        };
    return WebServer.tomcat(
        "",
        context -> {
          WireServlet.mount(context, wire);
          context.addServlet("page", new ServletAdapter(pages())).addMapping("/");
          var filter = context.addFilter("proxy", proxy);
          filter.setAsyncSupported(true);
          filter.addMappingForUrlPatterns(null, true, "/wire/*");
        });
  }

  private Handler pages() {
    Wire issuer = db.closeLater(builder().withTokenLifetime(Duration.ofSeconds(60)).build());
    String events = "/wire/events?token=" + issuer.token(NOTES);
    String page = PAGE.formatted(events, path("poll", NOTES), path("poll", NOTES.withCursor("c")));
    return request -> {
      if (request.path().equals("/")) {
        return Response.html(200, page).withHeader("Content-Security-Policy", "script-src 'self'");
      }
      try (InputStream htmx = getClass().getResourceAsStream(HTMX)) {
        return Response.of(200, "text/javascript", htmx.readAllBytes());
      }
    };
  }

  private void awaitState(String element, String state) {
    Wait.until(() -> !browser.texts(element + "[data-wire-state=" + state + "]").isEmpty());
  }

  private void awaitItems(String... items) {
    for (String list : new String[] {"#pushed", "#polled", "#plain"}) {
      Wait.untilAsserted(() -> assertThat(browser.texts(list + " li")).containsExactly(items));
    }
  }
}
