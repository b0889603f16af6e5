package dev.catbird.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.Wait;
import dev.catbird.support.WebServer;
import dev.catbird.support.WebServer.Kind;
import dev.catbird.wire.Grant;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PollTest extends WireFixture {
  private static final Grant TRAY = NOTES.withCursor("tray");

  @Test
  void aPageGoesOnFromThePositionThatItWasGiven() throws Exception {
    publish("note.a", 1, 1500);
    serve();

    HttpResponse<String> first = poll(NOTES, 0);
    HttpResponse<String> second = poll(NOTES, position(first));
    HttpResponse<String> third = poll(NOTES, position(second));

    assertThat(first.body() + second.body()).isEqualTo(numbers(1, 1500));
    assertThat(first.headers().firstValue("Cache-Control")).hasValue("no-store");
    assertThat(third.statusCode()).isEqualTo(204);
    assertThat(position(third)).isEqualTo(1500);
    assertThat(position(Http.get(url("poll", NOTES)))).isEqualTo(1500);
    publish("note.a", 1501, 1501);
    Wait.untilAsserted(() -> assertThat(poll(NOTES, 1500).body()).isEqualTo("1501;"));
  }

  @Test
  void aTokenReadsOnlyItsTopics() throws Exception {
    publish("note.b", 1, 2500);
    publish("note.ab", 1, 1);
    publish("note.a.x", 2, 2);
    publish("note.a", 3, 3);
    serve();

    assertThat(poll(Grant.of("note.a"), 0).body()).isEqualTo("3;");
    assertThat(poll(Grant.of("note.*.x", "note.ab"), 0).body()).isEqualTo("1;2;");
    assertThat(poll(Grant.of("note.{any}"), 0).statusCode()).isEqualTo(204);
    assertThat(Http.get(url("poll", Grant.of("note.a.#").withCursor("c"))).body())
        .isEqualTo("2;3;");
  }

  @Test
  void aPageFarBehindGetsItsOwnTopicsOnly() throws Exception {
    publish("note.a", 1, 2);
    publish("note.b", 1, 100_001);
    publish("note.a", 3, 3);
    serve();

    assertThat(poll(Grant.of("note.a"), 0).body()).isEqualTo("1;2;3;");
  }

  @Test
  void pollsOfOneCursorGetEachMessageOnce() throws Exception {
    publish("note.a", 1, 3);
    serve();

    List<CompletableFuture<HttpResponse<String>>> polls =
        Stream.generate(() -> Http.to(url("poll", TRAY)).build())
            .limit(8)
            .map(request -> Http.CLIENT.sendAsync(request, HttpResponse.BodyHandlers.ofString()))
            .toList();

    assertThat(polls.stream().map(CompletableFuture::join))
        .filteredOn(response -> response.statusCode() != 204)
        .extracting(HttpResponse::body)
        .containsExactly("1;2;3;");
    publish("note.a", 4, 4);
    Wait.untilAsserted(() -> assertThat(Http.get(url("poll", TRAY)).body()).isEqualTo("4;"));
    assertThat(catbird().cursor("tray").position()).isEqualTo(4);
  }

  @Test
  void aPositionThatIsNotOnTheStreamIsToldSo() throws Exception {
    publish("note.a", 1, 5);
    catbird().lastPosition();
    catbird().cursor("tray").acknowledge(1);
    catbird().pruneStream(Duration.ZERO);
    publish("note.a", 6, 7);
    serve();

    assertThat(poll(NOTES, 4).statusCode()).isEqualTo(410);
    assertThat(poll(NOTES, 5).body()).isEqualTo("6;7;");
    assertThat(poll(NOTES, 8).body()).contains("beyond the end");
    assertThat(Http.get(url("poll", TRAY)).statusCode()).isEqualTo(410);
    assertThat(Http.get(url("poll", TRAY)).body()).isEqualTo("6;7;");
  }

  @Test
  void badRequestsAreRefused() throws Exception {
    publish("note.a", 1, 1);
    serve();
    String url = url("poll", TRAY);

    assertThat(Http.get(url + "&after=-1").statusCode()).isEqualTo(400);
    assertThat(Http.get(url + "&after=" + "9".repeat(19)).statusCode()).isEqualTo(400);
    assertThat(Http.get(url + "x").statusCode()).isEqualTo(403);
    assertThat(Http.get(server.url("/wire/events")).statusCode()).isEqualTo(403);
    assertThat(Http.get(server.url("/wire/other")).statusCode()).isEqualTo(404);
    assertThat(Http.send(Http.to(url).method("HEAD", BodyPublishers.noBody())).statusCode())
        .isEqualTo(405);
    now = now.plusSeconds(3600);
    assertThat(Http.get(url).statusCode()).isEqualTo(403);
    assertThat(catbird().cursor("tray").position()).isZero();
  }

  @Test
  void aRouteOfOnesOwnNeedsNoToken() throws Exception {
    publish("note.a", 1, 2);
    wire = db.closeLater(builder().build());
    server = db.closeLater(WebServer.start(Kind.JDK, "", request -> wire.poll(request, TRAY)));

    assertThat(Http.get(server.url("/tray")).body()).isEqualTo("1;2;");
  }

  private HttpResponse<String> poll(Grant grant, long after) throws Exception {
    return Http.get(url("poll", grant) + "&after=" + after);
  }

  private static long position(HttpResponse<String> response) {
    return response.headers().firstValueAsLong("Wire-Position").orElseThrow();
  }
}
