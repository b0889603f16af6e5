package dev.catbird.web;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.http.EventStream;
import dev.catbird.http.Response;
import dev.catbird.http.ServerSentEvent;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import dev.catbird.support.WebServer;
import dev.catbird.support.WebServer.Kind;
import java.io.OutputStream;
import java.net.Socket;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EventStreamTest extends DatabaseFixture {
  private static final ServerSentEvent LARGE = ServerSentEvent.of("x".repeat(256 * 1024));

  /** More than the server has threads. */
  private static final int STALLED = 8;

  private final List<EventStream> streams = new CopyOnWriteArrayList<>();
  private final AtomicInteger closed = new AtomicInteger();

  @ParameterizedTest
  @EnumSource
  void eventsArriveInOrderBeforeTheStreamEnds(Kind kind) throws Exception {
    WebServer server =
        serve(
            kind,
            ofMinutes(1),
            stream -> {
              stream.send(
                  ServerSentEvent.of("é\r\r\nid: 2\n\revent: x\n").withId("1").withName("first"));
              stream.send(LARGE);
              stream.close();
            });
    Listener listener = new Listener(Http.to(server.url("/")));

    listener.awaitEnd();
    assertThat(listener.events())
        .containsExactly(
            new Listener.Received("first", "1", "é\n\nid: 2\n\nevent: x\n"),
            new Listener.Received("message", "1", "x".repeat(256 * 1024)));
    assertThat(streams.get(0).send(LARGE)).isFalse();
    assertThat(closed).hasValue(1);
    Http.send(Http.to(server.url("/")).method("HEAD", BodyPublishers.noBody()));
    assertThat(streams).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void heartbeatsKeepAStreamAliveAndFindAClientThatHasGone(Kind kind) throws Exception {
    Listener listener = new Listener(Http.to(serve(kind, ofMillis(200), stream -> {}).url("/")));
    Wait.until(() -> listener.comments() >= 3);
    assertThat(closed).hasValue(0);

    listener.close();

    Wait.until(() -> closed.get() == 1);
  }

  @ParameterizedTest
  @EnumSource
  void stalledClientsDelayNobodyAndAreDroppedWhenTooMuchWaits(Kind kind) throws Exception {
    WebServer server = serve(kind, ofMinutes(10), stream -> {});
    List<Socket> sockets = stall(server);
    List<EventStream> stalled = List.copyOf(streams);
    Listener healthy = new Listener(Http.to(server.url("/")));
    Wait.until(() -> streams.size() > STALLED);

    for (int sent = 1; closed.get() < STALLED; sent++) {
      stalled.forEach(stream -> stream.send(LARGE));
      streams.get(STALLED).send(ServerSentEvent.of("."));
      healthy.awaitHtml(".".repeat(sent));
    }

    assertThat(streams.get(STALLED).isOpen()).isTrue();
    assertServerIsFree(server, sockets);
  }

  @ParameterizedTest
  @EnumSource
  void aClientThatTakesNothingForAHeartbeatIsDropped(Kind kind) throws Exception {
    WebServer server = serve(kind, ofMillis(200), EventStreamTest::flood);

    List<Socket> sockets = stall(server);

    Wait.until(() -> closed.get() == STALLED);
    assertServerIsFree(server, sockets);
  }

  @Test
  void aJdkThatKeepsLostConnectionsIsWarnedOfOnce() throws Exception {
    WebServer server = serve(Kind.JDK, ofMillis(50), stream -> {});

    for (int i = 0; i < 110; i++) {
      try (Socket socket = Http.stall(server, "/")) {
        assertThat(socket.getInputStream().read()).isNotNegative();
      }
    }

    Wait.until(() -> closed.get() == 110);
    stall(server, 110);
    assertThat(db.logs().warnings())
        .filteredOn(warning -> warning.contains("-Dsun.net.httpserver.maxRspTime"))
        .hasSize(Runtime.version().feature() < 25 ? 1 : 0);
  }

  @Test
  void anIdOrNameRefusesLineBreaks() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ServerSentEvent.of("").withId("1\ndata: x"));
    assertThatIllegalArgumentException().isThrownBy(() -> ServerSentEvent.of("").withName("a\r"));
  }

  private static void flood(EventStream stream) {
    stream.send(LARGE);
    stream.whenSent(() -> flood(stream));
  }

  /** The server answers at once, and has hung up on the clients that it dropped. */
  private static void assertServerIsFree(WebServer server, List<Socket> dropped) throws Exception {
    var head = Http.to(server.url("/")).method("HEAD", BodyPublishers.noBody());
    assertThat(Http.send(head.timeout(Duration.ofSeconds(10))).statusCode()).isEqualTo(200);
    for (Socket socket : dropped) {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    }
  }

  private List<Socket> stall(WebServer server) throws Exception {
    return stall(server, 0);
  }

  private List<Socket> stall(WebServer server, int earlier) throws Exception {
    List<Socket> sockets = new ArrayList<>();
    for (int i = 0; i < STALLED; i++) {
      sockets.add(db.closeLater(Http.stall(server, "/")));
    }
    Wait.until(() -> streams.size() == earlier + STALLED);
    return sockets;
  }

  private WebServer serve(Kind kind, Duration heartbeat, Consumer<EventStream> onOpen)
      throws Exception {
    Response response =
        Response.events(
            heartbeat,
            stream -> {
              stream.onClose(closed::incrementAndGet);
              streams.add(stream);
              onOpen.accept(stream);
            });
    return db.closeLater(WebServer.start(kind, "", request -> response));
  }
}
