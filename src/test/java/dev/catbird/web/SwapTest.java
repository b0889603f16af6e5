package dev.catbird.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.examples.WireServlet;
import dev.catbird.http.Handler;
import dev.catbird.http.Response;
import dev.catbird.http.ServletAdapter;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.Browser;
import dev.catbird.support.Wait;
import dev.catbird.support.WebServer;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Renderer;
import java.io.InputStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What Chromium makes of several fragments in one delivery. */
@Tag("system")
class SwapTest extends WireFixture {
  private static final String HTMX = "/META-INF/resources/webjars/htmx.org/2.0.8/dist/htmx.min.js";
  private static final String HEAD =
      """
      <!doctype html><link rel="icon" href="data:,">
      <script src="/htmx.js"></script><script src="/wire/wire.js"></script>
      <span id="total"></span><input id="field"><table><tr id="row"><td>old</table>
      """;
  private static final Renderer ORDERS =
      Renderer.of(
              "add.{id}",
              (m, out) -> out.element("li").attribute("id", m.variable("id")).text("new"))
          .with("pay.{id}", (m, out) -> out.replace("li", m.variable("id")).text("paid"))
          .with("both", (m, out) -> out.raw("<li id=b>new</li>").replace("li", "b").text("paid"))
          .with("raw", (m, out) -> out.raw("<li title='<!--wire--><b>'>whole</li>"))
          .with("total", (m, out) -> out.raw("<span id=total hx-swap-oob=true>1</span>"))
          .with("line", (m, out) -> out.element("tr").element("td").text("added"))
          .with(
              "row",
              (m, out) -> {
                out.replace("span", "total").text(2).end();
                out.replace("input", "field").attribute("title", "set");
                out.replace("tr", "row").element("td").text("changed");
              });

  private Browser browser;

  @Test
  void anElementIsUpdatedInTheDeliveryThatAddsIt() throws Exception {
    open("<ul data-wire-events='%s&after=0'></ul>", "events", "add.a", "pay.a", "both", "raw");

    awaitTexts("li", "paid", "paid", "whole");
  }

  @Test
  void whatIsOnlyOutOfBandDoesNotEmptyTheElement() throws Exception {
    String list = "<ul data-wire-poll='%s&after=0' data-wire-swap=innerHTML></ul>";
    open(list, "poll", "add.a", "add.b", "pay.b", "total");

    awaitTexts("#total, li", "1", "paid");
  }

  @Test
  void aLongCatchUpIsApplied() throws Exception {
    String[] topics =
        IntStream.range(0, 2500)
            .boxed()
            .flatMap(n -> Stream.of("add.o" + n, "pay.o" + n))
            .toArray(String[]::new);
    open("<ul data-wire-events='%s&after=0'></ul>", "events", topics);

    awaitTexts("#o2499", "paid");
    assertThat(browser.texts("li")).hasSize(2500).containsOnly("paid");
  }

  @Test
  void rowsSurviveOtherFragments() throws Exception {
    open("<table><tbody data-wire-events='%s&after=0'></table>", "events", "total", "line", "row");

    awaitTexts("#total, td", "2", "changed", "added");
  }

  @Test
  void rowsSurviveReplacementsInAPlainPoll() throws Exception {
    String table = "<table><tbody hx-get='%s&after=0' hx-trigger=load hx-swap=beforeend></table>";
    open(table, "poll", "row", "line");

    awaitTexts("#total, [title=set], td", "2", "", "changed", "added");
    assertThat(browser.find("[hx-get]").getDomProperty("innerHTML"))
        .doesNotContain("<!--", "template");
  }

  /** Publishes first, so that the page finds the messages together. */
  private void open(String element, String endpoint, String... topics) throws Exception {
    catbird().publishAll(Stream.of(topics).map(topic -> NewMessage.of(topic, "")).toList());
    wire = builder(catbird(), ORDERS).build();
    Wait.until(() -> catbird().lastPosition() == topics.length);
    String page = HEAD + element.formatted(path(endpoint, Grant.of("#")));
    Handler pages =
        request -> {
          if (request.path().equals("/")) {
            return Response.html(200, page);
          }
          try (InputStream htmx = getClass().getResourceAsStream(HTMX)) {
            return Response.of(200, "text/javascript", htmx.readAllBytes());
          }
        };
    server =
        db.closeLater(
            WebServer.tomcat(
                "",
                context -> {
                  WireServlet.mount(context, wire);
                  context.addServlet("page", new ServletAdapter(pages)).addMapping("/");
                }));
    db.closeLater(wire);
    browser = db.closeLater(new Browser());
    browser.open(server.url("/"));
  }

  private void awaitTexts(String selector, String... texts) {
    Wait.untilAsserted(() -> assertThat(browser.texts(selector)).containsExactly(texts));
  }
}
