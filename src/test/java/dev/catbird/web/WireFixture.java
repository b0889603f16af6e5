package dev.catbird.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.Catbird;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.WebServer;
import dev.catbird.support.WebServer.Kind;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A mounted wire whose renderer writes each payload of {@code note.#} and a semicolon. */
abstract class WireFixture extends DatabaseFixture {
  static final byte[] SECRET = "0123456789abcdef0123456789abcdef".getBytes(UTF_8);
  static final Grant NOTES = Grant.of("note.#");
  static final Renderer PAYLOADS =
      Renderer.of(
          "note.#",
          (match, out) -> match.messages().forEach(m -> out.text(m.payload(String.class) + ";")));

  volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  Wire wire;
  WebServer server;

  Wire.Builder builder(Catbird catbird, Renderer renderer) {
    return Wire.builder(catbird, renderer, SECRET).withClock(new SetClock());
  }

  Wire.Builder builder() {
    return builder(catbird(), PAYLOADS);
  }

  void serve() throws Exception {
    serve(Kind.JDK, builder());
  }

  void serve(Kind kind, Wire.Builder builder) throws Exception {
    wire = builder.build();
    server = db.closeLater(WebServer.start(kind, "/wire", wire));
    db.closeLater(wire);
  }

  String path(String endpoint, Grant grant) {
    return "/wire/" + endpoint + "?token=" + wire.token(grant);
  }

  String url(String endpoint, Grant grant) {
    return server.url(path(endpoint, grant));
  }

  Listener listen(Grant grant, long after) {
    return db.closeLater(new Listener(Http.to(url("events", grant) + "&after=" + after)));
  }

  /** Publishes the numbers from {@code first} to {@code last}. */
  void publish(String topic, int first, int last) {
    catbird()
        .publishAll(
            IntStream.rangeClosed(first, last)
                .mapToObj(n -> NewMessage.of(topic, "" + n))
                .toList());
  }

  static String numbers(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(n -> n + ";").collect(Collectors.joining());
  }

  private final class SetClock extends Clock {
    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      return Clock.fixed(now, zone);
    }

    @Override
    public Instant instant() {
      return now;
    }
  }
}
