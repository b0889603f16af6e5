package dev.catbird.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.catbird.http.Handler;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.stream.Message;
import dev.catbird.support.WebServer;
import dev.catbird.support.WebServer.Kind;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Renderer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RendererTest extends WireFixture {
  @Test
  void eachHandlerGetsTheMessagesOfOneBindingTogether() throws Exception {
    for (String topic :
        new String[] {"record.work.1.a", "record.work.2", "record.person.1", "record.work.1.b.c"}) {
      catbird().publish(topic, "");
    }
    Renderer renderer =
        Renderer.of(
                "record.work.{id}.#",
                (match, out) ->
                    out.text(match.variable("id"))
                        .text(match.messages().stream().map(Message::position).toList()))
            .with(
                "record.{kind}.{id}", (match, out) -> out.text(" " + match.variable("kind") + " "));

    assertThat(rendered(renderer))
        .isEqualTo("2[2]<!--wire--> work <!--wire--> person <!--wire-->1[1, 4]");
  }

  @Test
  void topicsAndPayloadsStayText() throws Exception {
    catbird().publish("note.\"><b>", "<i>&\"'");
    Renderer renderer =
        Renderer.of(
            "note.{id}",
            (match, out) ->
                out.replace("p", match.variable("id"))
                    .text(match.last().payload(String.class))
                    .element("br")
                    .element("em")
                    .raw("&hellip;"));

    assertThat(rendered(renderer))
        .isEqualTo(
            "<template><p id=\"&#34;>&lt;b>\" hx-swap-oob=\"true\">&lt;i&gt;&amp;\"'<br><em>&hellip;</em></p></template>");
  }

  @Test
  void aFragmentRefusesWhatEscapingCannotMakeSafe() throws Exception {
    catbird().publish("note", "");
    Renderer renderer =
        Renderer.of(
            "note",
            (match, out) -> {
              assertThatIllegalStateException().isThrownBy(out::end);
              out.element("p");
              assertThatIllegalArgumentException().isThrownBy(() -> out.element("SCRIPT"));
              assertThatIllegalArgumentException().isThrownBy(() -> out.element("p><b"));
              assertThatIllegalArgumentException().isThrownBy(() -> out.attribute("a b", ""));
              assertThatIllegalArgumentException().isThrownBy(() -> out.attribute("onClick", ""));
              assertThatIllegalArgumentException().isThrownBy(() -> out.attribute("hx-on:x", ""));
              assertThatIllegalArgumentException().isThrownBy(() -> match.variable("id"));
              out.text("checked");
              assertThatIllegalStateException().isThrownBy(() -> out.attribute("id", ""));
            });

    assertThat(rendered(renderer)).isEqualTo("<p>checked</p>");
  }

  @Test
  void aMessageThatCannotBeRenderedIsLoggedAndCostsNoOther() throws Exception {
    publish("note", 1, 2);
    catbird().publish("note", new int[] {3});
    publish("note", 4, 4);

    assertThat(forNewPage(PAYLOADS)).isEqualTo("1;2;4;");
    assertThat(db.logs().warnings()).singleElement().asString().contains("position 3");
  }

  @Test
  void aNewPageGetsReplacementsWhereTheyWereWritten() throws Exception {
    catbird().publish("note", "");
    Renderer renderer = Renderer.of("note", (match, out) -> out.replace("tr", "r").end().text("x"));

    assertThat(forNewPage(renderer)).isEqualTo("<tr id=\"r\" hx-swap-oob=\"true\"></tr>x");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.{id}.{id}", "a.x{id}", "a.{}", "a.#.{id}", "a..b", ""})
  void aBadPatternIsRefused(String pattern) {
    assertThatIllegalArgumentException().isThrownBy(() -> Renderer.of(pattern, (match, out) -> {}));
  }

  private String forNewPage(Renderer renderer) throws Exception {
    CompletableFuture<Request> request = new CompletableFuture<>();
    Handler keep = seen -> Response.empty(request.complete(seen) ? 204 : 409);
    Http.get(db.closeLater(WebServer.start(Kind.JDK, "", keep)).url("/"));
    return renderer.render(request.get(), catbird().readAfter(0, 10).messages());
  }

  private String rendered(Renderer renderer) throws Exception {
    serve(Kind.JDK, builder(catbird(), renderer));
    return Http.get(url("poll", Grant.of("#")) + "&after=0").body();
  }
}
