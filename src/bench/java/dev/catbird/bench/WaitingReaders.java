package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.stream.NewMessage;
import dev.catbird.support.PoolMeter;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Whether ten times as many waiting readers cost the server more. Each waits for a topic of its
 * own, and in the end gets one message. These are counts, not times, so each case runs once.
 */
final class WaitingReaders implements Measure {
  private static final int FEW = Options.scaled(100);
  private static final int MANY = FEW * 10;
  private static final int POOL_SIZE = 16;
  private static final Duration WAIT = Duration.ofMinutes(1);
  private static final int QUIETING_MILLIS = 500;
  private static final int IDLE_MILLIS = Options.scaled(3_000);

  // Leaves room for a poll that falls just outside the window, or a connection that did not
  // overlap.
  private static final double TARGET = 1.5;

  /** The connections are the most at once, from the readers' arrival to their messages. */
  private record Cost(int connections, double idleQueriesPerSecond) {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT, "%d connections, %.1f queries/s", connections, idleQueriesPerSecond);
    }
  }

  @Override
  public String id() {
    return "waiting";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Cost few = cost(arena.server().schema(), FEW);
    Cost many = cost(arena.server().schema(), MANY);
    double connections = (double) many.connections() / few.connections();
    double queries = many.idleQueriesPerSecond() / few.idleQueriesPerSecond();
    Map<String, String> cells = new LinkedHashMap<>();
    cells.put(Row.CATBIRD, many.toString());
    cells.put(Row.REFERENCE, few.toString());
    return List.of(
        new Row(
            MANY + " waiting readers",
            cells,
            String.format(Locale.ROOT, "%.2f and %.2f of %d readers", connections, queries, FEW),
            String.format(Locale.ROOT, "at most %.2f", TARGET),
            Row.verdict(connections <= TARGET && queries <= TARGET),
            List.of()));
  }

  private static Cost cost(Schema schema, int readers) throws Exception {
    schema.empty();
    PoolMeter meter = new PoolMeter();
    Tally tally = new Tally(readers);
    try (HikariDataSource pool = schema.address().openPool(POOL_SIZE);
        Catbird publisher = CatbirdLibrary.migrated(pool, schema.name());
        Catbird catbird = Catbird.builder(meter.around(pool)).withSchema(schema.name()).build()) {
      List<Thread> threads =
          IntStream.range(0, readers)
              .mapToObj(n -> new Thread(() -> read(catbird, n, tally)))
              .toList();
      threads.forEach(Thread::start);
      while (threads.stream().anyMatch(WaitingReaders::isArriving)) {
        Thread.sleep(10);
      }
      Thread.sleep(QUIETING_MILLIS);

      int before = meter.roundTrips();
      long start = System.nanoTime();
      Thread.sleep(IDLE_MILLIS);
      double idleRate = Run.perSecond(meter.roundTrips() - before, start, System.nanoTime());

      publisher.publishAll(
          IntStream.range(0, readers)
              .mapToObj(
                  n -> NewMessage.of(Topics.of(n, readers), Payload.of(n, 0, Payload.SMALL_TEXT)))
              .toList());
      tally.awaitAll();
      for (Thread thread : threads) {
        thread.join();
      }
      tally.requireNoRepeats();
      return new Cost(meter.mostConnectionsAtOnce(), idleRate);
    }
  }

  private static boolean isArriving(Thread reader) {
    return reader.isAlive() && reader.getState() != Thread.State.TIMED_WAITING;
  }

  private static void read(Catbird catbird, int reader, Tally tally) {
    catbird
        .readAfter(0, 10, WAIT, Topics.of(reader, 0))
        .messages()
        .forEach(message -> tally.record(message.payload(Payload.class)));
  }
}
