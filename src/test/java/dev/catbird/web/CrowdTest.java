package dev.catbird.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.support.Wait;
import dev.catbird.support.WebServer.Kind;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Renderer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Many clients on a server of four threads, with a pool of one connection. */
class CrowdTest extends WireFixture {
  private static final int CLIENTS = 200;

  private final AtomicInteger loans = new AtomicInteger();
  private final AtomicInteger catchUpLoans = new AtomicInteger();

  @ParameterizedTest
  @EnumSource
  void aStormOfReconnectsSharesItsReads(Kind kind) throws Exception {
    publish("note.a", 1, CLIENTS);
    serve(kind, builder(metered(), PAYLOADS));

    // The latest first, so that no client's position was covered by reading from an earlier one's.
    List<Listener> listeners = new ArrayList<>();
    for (int after = CLIENTS - 1; after >= 0; after--) {
      listeners.add(0, listen(Grant.of("note.a", "note." + after), after));
    }
    listeners.forEach(Listener::awaitPosition);
    publish("note.a", CLIENTS + 1, CLIENTS + 1);

    for (int after = 0; after < CLIENTS; after++) {
      listeners.get(after).awaitHtml(numbers(after + 1, CLIENTS + 1));
    }
    assertThat(Http.get(url("poll", NOTES) + "&after=0").body()).isEqualTo(numbers(1, CLIENTS + 1));
    assertThat(wire.clientCount()).isEqualTo(CLIENTS);
    assertThat(loans.get()).isBetween(1, CLIENTS / 5);
  }

  @Test
  void clientsShareHtmlUnlessItsHandlerAskedForTheRequest() throws Exception {
    AtomicInteger calls = new AtomicInteger();
    Renderer renderer =
        Renderer.of(
                "note.all",
                (match, out) -> {
                  calls.incrementAndGet();
                  out.text("all;");
                })
            .with(
                "note.each", (match, out) -> out.text(match.request().query("who").orElseThrow()));
    serve(Kind.JDK, builder(catbird(), renderer));
    List<Listener> listeners =
        IntStream.range(0, 50)
            .mapToObj(n -> new Listener(Http.to(url("events", NOTES) + "&after=0&who=" + n)))
            .toList();
    listeners.forEach(Listener::awaitPosition);

    catbird().publish("note.all", "");
    listeners.forEach(listener -> listener.awaitHtml("all;"));
    catbird().publish("note.each", "");

    IntStream.range(0, 50).forEach(n -> listeners.get(n).awaitHtml("all;" + n));
    assertThat(calls.get()).isBetween(1, 15);
  }

  @Test
  void aClientFarBehindGetsMoreThanTheWindowHolds() throws Exception {
    String large = "x".repeat(3 << 20);
    Renderer positions =
        Renderer.of(
            "note", (match, out) -> match.messages().forEach(m -> out.text(m.position() + ";")));
    serve(Kind.JDK, builder(catbird(), positions));
    Listener live = listen(NOTES, 0);
    for (int i = 0; i < 8; i++) {
      catbird().publish("note", large);
    }

    live.awaitHtml(numbers(1, 8));
    listen(NOTES, 0).awaitHtml(numbers(1, 8));

    // A process that holds none of them reads each page once, as a plain reader does.
    wire.close();
    Catbird other = metered();
    long position = 0;
    while (position < 8) {
      position = other.readAfter(position, 1000, "note").position();
    }
    int plain = loans.get();
    serve(Kind.JDK, builder(other, positions));
    listen(NOTES, 0).awaitHtml(numbers(1, 8));
    assertThat(catchUpLoans.get()).isBetween(1, plain + plain / 3);
  }

  @ParameterizedTest
  @EnumSource
  void clientsThatReadNothingAreDroppedWhileOthersGetEverything(Kind kind) throws Exception {
    String padding = " ".repeat(8 << 20);
    Renderer padded = PAYLOADS.with("note.large", (match, out) -> out.raw(padding));
    serve(kind, builder(catbird(), padded).withHeartbeat(Duration.ofMillis(500)));
    for (int i = 0; i < 6; i++) {
      db.closeLater(Http.stall(server, path("events", NOTES) + "&after=0"));
    }
    Listener healthy = listen(Grant.of("note.small"), 0);
    Wait.until(() -> wire.clientCount() == 7);

    publish("note.large", 1, 1);
    publish("note.small", 1, 2);

    healthy.awaitHtml("1;2;");
    Wait.until(() -> wire.clientCount() == 1);
    publish("note.small", 3, 3);
    healthy.awaitHtml("1;2;3;");
  }

  /** Leaves out the sequencer, which polls by the clock however many clients there are. */
  private Catbird metered() {
    HikariDataSource pool = db.newPool(config -> config.setMaximumPoolSize(1));
    return db.newCatbird(
        (DataSource)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (proxy, method, arguments) -> {
                  if (!Thread.currentThread().getName().contains("sequencer")) {
                    loans.incrementAndGet();
                  }
                  if (Thread.currentThread().getName().contains("catch-up")) {
                    catchUpLoans.incrementAndGet();
                  }
                  return method.invoke(pool, arguments);
                }));
  }
}
