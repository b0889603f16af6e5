package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.WebServer;
import dev.catbird.wire.Grant;
import dev.catbird.wire.Wire;
import java.io.IOException;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Whether one small heap serves thousands of event streams, with the queries of a hundredth of
 * them. Every client has a token of its own. It catches up on one message, and then gets a series
 * that is for all, and one that is for it alone. The stream is also polled by the clock, so both
 * cases follow one timetable. These are counts, not times, so each case runs once.
 */
final class WireClients implements Measure {
  private static final int MANY = Options.scaled(5_000);
  private static final int FEW = Options.scaled(50);
  private static final int SERIES = Options.scaled(40);
  private static final int HEAP_MEBIBYTES = 256;
  private static final Duration ARRIVAL = Duration.ofMillis(Options.scaled(10_000));
  private static final Duration INTERVAL = Duration.ofMillis(250);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  // Leaves room for polls that fall just outside the timetable, and for a larger last page.
  private static final double TARGET = 1.1;

  private record Cost(long queries, long heapBytes) {
    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%d queries, %d MiB live", queries, heapBytes >> 20);
    }
  }

  @Override
  public String id() {
    return "wire";
  }

  @Override
  public boolean onlyCounts() {
    return true;
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    return List.of(
        row(arena.server(), WebServer.Kind.JDK, "the JDK's server", HEAP_MEBIBYTES),
        // Tomcat's own buffers do not fit the target. The larger heap shows by how much.
        row(arena.server(), WebServer.Kind.TOMCAT, "Tomcat", 4 * HEAP_MEBIBYTES));
  }

  private static Row row(Server database, WebServer.Kind kind, String server, int heap)
      throws Exception {
    String title = "%d event streams on %s".formatted(MANY, server);
    String target = String.format(Locale.ROOT, "%d MiB heap, at most %.2f", HEAP_MEBIBYTES, TARGET);
    Progress.log("%s", title);
    Map<String, String> cells = new LinkedHashMap<>();
    try (Schema forMany = database.newSchema("many");
        Schema forFew = database.newSchema("few")) {
      List<Cost> costs =
          SideBySide.call(
              List.of(() -> cost(forMany, kind, MANY, heap), () -> cost(forFew, kind, FEW, heap)));
      Cost many = costs.get(0);
      Cost few = costs.get(1);
      cells.put(Row.CATBIRD, many.toString());
      cells.put(Row.REFERENCE, few.toString());
      double ratio = (double) many.queries() / few.queries();
      String described = String.format(Locale.ROOT, "%.2f of %d clients", ratio, FEW);
      boolean met = ratio <= TARGET && heap <= HEAP_MEBIBYTES;
      List<String> notes = List.of("run in a heap of " + heap + " MiB");
      return new Row(title, cells, described, target, Row.verdict(met), notes);
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof IOException failure)) {
        throw e;
      }
      cells.put(Row.CATBIRD, "failed");
      return new Row(title, cells, "", target, Row.verdict(false), List.of(failure.getMessage()));
    }
  }

  private static Cost cost(Schema schema, WebServer.Kind kind, int count, int heap)
      throws Exception {
    try (HikariDataSource pool = schema.address().openPool(1);
        Catbird catbird = CatbirdLibrary.migrated(pool, schema.name());
        WireProcess server = new WireProcess(schema, kind, heap);
        Wire issuer = Wire.create(catbird, WireProcess.RENDERER, server.secret())) {
      HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
      catbird.publish("page.all", 0);

      List<WireClient> clients = new ArrayList<>();
      long start = System.nanoTime();
      for (int n = 0; n < count; n++) {
        String token = issuer.token(Grant.of("page.all", "page." + n));
        clients.add(new WireClient(http, server.eventsUrl() + "?after=0&token=" + token));
        sleepUntil(start + ARRIVAL.toNanos() * (n + 1) / count);
      }
      await(server, clients, WireClient::isOpen);

      start = System.nanoTime();
      for (int number = 1; number <= SERIES; number++) {
        catbird.publish("page.all", number);
        sleepUntil(start + INTERVAL.toNanos() * number);
      }
      catbird.publishAll(
          IntStream.range(0, count).mapToObj(n -> NewMessage.of("page." + n, SERIES + 1)).toList());
      await(server, clients, client -> client.received() == SERIES + 2);
      return new Cost(server.statements(), server.heapBytes());
    }
  }

  private static void await(
      WireProcess server, List<WireClient> clients, Predicate<WireClient> done)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (true) {
      boolean allDone = clients.stream().allMatch(done);
      if (!server.isAlive() || clients.stream().anyMatch(WireClient::hasFailed)) {
        // A process that has run out of memory says so here.
        server.statements();
        throw new IOException("a stream ended, or brought a message out of turn");
      }
      if (allDone) {
        return;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("some clients were not served within " + PATIENCE);
      }
      Thread.sleep(10);
    }
  }

  private static void sleepUntil(long nanoTime) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(nanoTime - System.nanoTime());
  }
}
