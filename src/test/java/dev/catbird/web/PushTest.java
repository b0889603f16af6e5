package dev.catbird.web;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.TcpProxy;
import dev.catbird.support.Wait;
import dev.catbird.support.WebServer.Kind;
import dev.catbird.wire.Grant;
import java.net.http.HttpRequest.BodyPublishers;
import java.sql.Connection;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PushTest extends WireFixture {
  @ParameterizedTest
  @EnumSource
  void aClientResumesOnAnotherProcessWithNothingMissed(Kind kind) throws Exception {
    publish("note.a", 1, 2);
    serve(kind, builder());
    Listener first = listen(Grant.of("note.a"), 1);
    publish("note.b", 1, 1);
    publish("note.a", 3, 3);
    first.awaitHtml("2;3;");

    wire.close();
    first.awaitEnd();
    assertThat(Http.get(url("events", NOTES)).statusCode()).isEqualTo(503);
    publish("note.a", 4, 2500);
    serve(kind, builder(otherProcess(), PAYLOADS));
    Listener second =
        db.closeLater(
            new Listener(
                Http.to(url("events", Grant.of("note.a")) + "&after=1")
                    .header("Last-Event-ID", first.lastEventId())));
    publish("note.a", 2501, 2502);

    second.awaitHtml(numbers(4, 2502));
  }

  @Test
  void aClientWithNoPositionStartsAtItsCursorOrNow() throws Exception {
    publish("note.a", 1, 2);
    catbird().lastPosition();
    catbird().cursor("tray").acknowledge(1);
    serve();
    Listener fromNow = new Listener(Http.to(url("events", NOTES))).awaitPosition();
    Listener fromCursor = new Listener(Http.to(url("events", NOTES.withCursor("tray"))));

    assertThat(fromNow.lastEventId()).isEqualTo("2");
    publish("note.a", 3, 3);
    fromNow.awaitHtml("3;");
    fromCursor.awaitHtml("2;3;");
  }

  @Test
  void aLateCommitIsDelivered() throws Exception {
    serve();
    Listener listener = listen(NOTES, 0);
    try (Connection tx = db.begin()) {
      catbird().on(tx).publish("note", "late");
      catbird().publish("note", "early");
      listener.awaitHtml("early;");
      tx.commit();
    }
    listener.awaitHtml("early;late;");
  }

  @Test
  void lineBreaksInAPayloadStayText() throws Exception {
    serve();
    Listener listener = listen(NOTES, 0).awaitPosition();

    catbird().publish("note", " a\n\nid: 99\revent: gap\r\n\r\ndata: <b>");

    listener.awaitHtml(" a\n\nid: 99\nevent: gap\n\ndata: &lt;b&gt;;");
    assertThat(listener.lastEventId()).isEqualTo("1");
  }

  @Test
  void aStreamEndsWithItsToken() throws Exception {
    serve();
    Listener busy = listen(Grant.of("note.a"), 0).awaitPosition();
    Listener idle = listen(Grant.of("note.b"), 0).awaitPosition();

    now = now.plusSeconds(3600);
    publish("note.a", 1, 1);

    busy.awaitEnd();
    idle.awaitEnd();
    assertThat(busy.data("message")).isEmpty();
    Wait.until(() -> wire.clientCount() == 0);
  }

  @Test
  void aPositionOlderThanRetentionIsToldSoAndGetsNothing() throws Exception {
    publish("note.a", 1, 5);
    catbird().pruneStream(Duration.ZERO);
    publish("note.a", 6, 6);
    serve();

    Listener listener = listen(NOTES, 4);

    listener.awaitEnd();
    assertThat(listener.events()).extracting(Listener.Received::name).containsExactly("gap");
    listen(NOTES, 5).awaitHtml("6;");
  }

  @Test
  void aCursorOlderThanRetentionMeetsItsGapOnce() throws Exception {
    publish("note.a", 1, 5);
    catbird().lastPosition();
    catbird().cursor("tray").acknowledge(1);
    catbird().pruneStream(Duration.ZERO);
    publish("note.a", 6, 6);
    serve();
    String tray = url("events", NOTES.withCursor("tray"));

    Http.send(Http.to(tray).method("HEAD", BodyPublishers.noBody()));
    Listener first = new Listener(Http.to(tray));

    first.awaitEnd();
    assertThat(first.events()).extracting(Listener.Received::name).containsExactly("gap");
    new Listener(Http.to(tray)).awaitHtml("6;");
    new Listener(Http.to(url("events", NOTES.withCursor("new")))).awaitHtml("6;");
  }

  @Test
  void aClientIsToldOfAMessageThatCouldNotBeRendered() throws Exception {
    catbird().publish("note.bad", new int[] {1});
    publish("note.good", 2, 2);
    serve();

    Listener both = listen(NOTES, 0);
    Listener bad = listen(Grant.of("note.bad"), 0).awaitPosition();
    Listener good = listen(Grant.of("note.good"), 0);

    both.awaitHtml("2;");
    good.awaitHtml("2;");
    assertThat(both.events())
        .extracting(event -> event.name() + " " + event.id())
        .containsExactly("skipped ", "message 2");
    Wait.until(() -> !bad.data("skipped").isEmpty());
    assertThat(good.data("skipped")).isEmpty();
  }

  @Test
  void theIdOfAQuietClientKeepsUpWithTheStream() throws Exception {
    serve(Kind.JDK, builder().withHeartbeat(ofMillis(500)));
    Listener listener = listen(Grant.of("note.a"), 0).awaitPosition();

    publish("note.b", 1, 3);

    Wait.until(() -> listener.lastEventId().equals("3"));
    assertThat(listener.data("message")).isEmpty();
  }

  @Test
  void clientsPastTheLimitAreRefused() throws Exception {
    serve(Kind.JDK, builder().withMaxClients(1));
    listen(NOTES, 0).awaitPosition();

    assertThat(Http.get(url("events", NOTES)).statusCode()).isEqualTo(503);
  }

  @Test
  void clientsOutlastAnOutageOfTheDatabase() throws Exception {
    catbird();
    TcpProxy proxy = db.closeLater(new TcpProxy());
    var pool =
        db.newPool(
            config -> {
              config.setJdbcUrl(proxy.jdbcUrl());
              config.setConnectionTimeout(250);
            });
    publish("note", 1, 1);
    serve(Kind.JDK, builder(db.newCatbird(pool), PAYLOADS));
    Listener listener = listen(NOTES, 1).awaitPosition();

    proxy.cut();
    publish("note", 2, 3);
    assertThat(Http.get(url("poll", NOTES) + "&after=0").statusCode()).isEqualTo(503);
    assertThat(Http.get(url("poll", NOTES.withCursor("tray"))).statusCode()).isEqualTo(503);
    proxy.restore();

    listener.awaitHtml("2;3;");
    Wait.untilAsserted(
        () -> assertThat(Http.get(url("poll", NOTES) + "&after=0").body()).isEqualTo("1;2;3;"));
  }

  @Test
  void aMessageThatCannotBeParsedHoldsUpNoPage() throws Exception {
    serve();
    db.catbird().publish("note.long", 1);
    // Past the doors, which all refuse it.
    db.execute("UPDATE cb_messages SET payload = repeat('1', 100001)::json");
    publish("note.short", 1, 2);

    listen(Grant.of("note.short"), 0).awaitHtml(numbers(1, 2));
  }
}
