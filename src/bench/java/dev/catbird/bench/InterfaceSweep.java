package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.support.WebServer;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Renderer;
import dev.catbird.wire.Wire;
import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The sweep's part that takes one load through each interface, beside the Java API. */
record InterfaceSweep(Arena arena, Gaps gaps, Load load) {
  private static final String JAVA = "the Java API";
  private static final String TOPIC = "page.all";
  private static final int PAGE = 1_000;
  private static final int AGGREGATES = 10_000;

  private static final Renderer RENDERER =
      Renderer.of(
          TOPIC,
          (match, out) -> {
            for (Message message : match.messages()) {
              Payload payload = message.payload(Payload.class);
              out.element("li").text(payload.number()).end();
              out.element("p").text(payload.text()).end();
            }
          });

  /** {@code java} has the Java API's rates with this load. */
  void run(JobRates java) throws Exception {
    gaps.add(
        "by the SQL function, " + load, load.rates(arena, new SqlJobs(), Map.of()), JAVA, java);
    gaps.add("through Spring, " + load, load.rates(arena, new SpringJobs(), Map.of()), JAVA, java);
    Map<String, Integer> pulls = Map.of(PullDrain.CALLERS, 4, PullDrain.BATCH_SIZE, PAGE);
    gaps.add(
        "pull and complete, " + load,
        load.rates(arena, new CatbirdPull(), pulls).drain(),
        "a runtime",
        java.drain());
    gaps.add("relay, " + load, relay(), "jobs, enqueued and then drained", java.inTurn());

    Schema schema = arena.server().schema();
    schema.empty();
    try (HikariDataSource pool = schema.address().openPool(4);
        Catbird catbird = CatbirdLibrary.migrated(pool, schema.name())) {
      publish(catbird);
      // Each is timed on its second pass. The first read also gives the positions.
      read(catbird);
      double read = read(catbird);
      wire(catbird);
      gaps.add("catching up on wire, " + load, wire(catbird), "readAfter", read);
      commands(new CommandLine(schema), read);
    }
  }

  private double relay() throws Exception {
    try (BenchOutbox outbox = new BenchOutbox(arena.server(), false);
        OutboxReader relay = outbox.relay()) {
      outbox.fill(load, AGGREGATES);
      long start = relay.start(event -> {});
      return Run.perSecond(load.count(), start, relay.await(load.count()));
    }
  }

  private void publish(Catbird catbird) {
    for (int first = 0; first < load.count(); first += load.batchSize()) {
      catbird.publishAll(
          IntStream.range(first, Math.min(load.count(), first + load.batchSize()))
              .mapToObj(number -> NewMessage.of(TOPIC, Payload.of(number, 0, load.text())))
              .toList());
    }
  }

  private double read(Catbird catbird) {
    Tally tally = new Tally(load.count());
    long start = System.nanoTime();
    for (long position = 0; tally.handled() < load.count(); ) {
      Page page = catbird.readAfter(position, PAGE, TOPIC);
      page.messages().forEach(message -> tally.record(message.payload(Payload.class)));
      position = page.position();
    }
    return Run.perSecond(load.count(), start, System.nanoTime());
  }

  private double wire(Catbird catbird) throws Exception {
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    try (Wire wire = Wire.create(catbird, RENDERER, secret);
        WebServer server = WebServer.start(WebServer.Kind.JDK, "", wire)) {
      URI url = URI.create(server.url("/events?after=0&token=" + wire.token(Grant.of(TOPIC))));
      long start = System.nanoTime();
      URLConnection connection = url.toURL().openConnection();
      connection.setReadTimeout(Tally.STALL_SECONDS * 1000);
      try (BufferedReader events =
          new BufferedReader(
              new InputStreamReader(
                  withoutReadAhead(connection.getInputStream()), StandardCharsets.UTF_8))) {
        int number = 0;
        while (number < load.count()) {
          String line = Objects.requireNonNull(events.readLine(), "The stream ended early.");
          for (int at = 0; (at = line.indexOf("<li>" + number + "</li>", at)) >= 0; ) {
            number++;
          }
        }
        return Run.perSecond(load.count(), start, System.nanoTime());
      }
    }
  }

  /**
   * Asked what is available, the JDK's client copies all that waits, at more than the server's
   * cost.
   */
  private static InputStream withoutReadAhead(InputStream body) {
    return new FilterInputStream(body) {
      @Override
      public int available() {
        return 0;
      }
    };
  }

  private void commands(CommandLine catbird, double read) throws Exception {
    double start = catbird.seconds(0, "schedules");
    gaps.add(
        "catbird tail, " + load,
        load.count() / catbird.seconds(load.count(), "tail", "--from-oldest", "--no-follow"),
        "readAfter and a command that finds nothing",
        load.count() / (start + load.count() / read));

    Path file = Files.createTempFile("payload", ".json");
    try {
      Files.writeString(file, Payload.of(0, 0, load.text()).json());
      gaps.add(
          "catbird enqueue, " + load,
          1 / catbird.seconds(1, "enqueue", "no-op", "--queue", "bench", "--file", file.toString()),
          "a command that finds nothing",
          1 / start);
      catbird.schema().requireCount("cb_jobs", 1);
    } finally {
      Files.delete(file);
    }
  }
}
