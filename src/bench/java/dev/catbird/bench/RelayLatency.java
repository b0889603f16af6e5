package dev.catbird.bench;

import com.sun.net.httpserver.HttpServer;
import dev.catbird.relay.WebhookPublisher;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The time from just before an outbox row's insert until a webhook has it, when idle. */
final class RelayLatency implements Measure {
  private static final int SAMPLES = Options.scaled(100);
  private static final int WARM_UP = Options.scaled(2_000);
  private static final int LEAD_IN = 50;
  private static final double TARGET = 1;
  private static final String POLLING = "polling";
  private static final String CDC = "CDC";

  private static final String INSERT =
      """
      INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload)
      VALUES ('order', ?, 'order.changed', to_json(?::text))""";

  private static final List<Debezium.Tuning> TUNINGS =
      List.of(new Debezium.Tuning(false, 2048, 1), new Debezium.Tuning(false, 1, 1));

  private final BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();
  private Server server;
  private String url;

  @Override
  public String id() {
    return "relay-latency";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            arrivals.add(System.nanoTime());
            exchange.sendResponseHeaders(204, -1);
          }
        });
    receiver.start();
    url = "http://127.0.0.1:" + receiver.getAddress().getPort();
    try (Server started = BenchOutbox.startServer()) {
      server = started;
      return rows(arena);
    } finally {
      receiver.stop(0);
    }
  }

  private List<Row> rows(Arena arena) throws Exception {
    trial(true, BenchOutbox::relay, WARM_UP).call();
    trial(false, BenchOutbox::relay, WARM_UP).call();
    trial(true, table -> new Debezium(table, TUNINGS.get(0)), WARM_UP).call();
    Debezium.Tuning best =
        Rounds.best(
            Debezium.NAME,
            Unit.MICROSECONDS,
            TUNINGS,
            tuning ->
                Series.median(trial(true, table -> new Debezium(table, tuning), LEAD_IN).call()));
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(POLLING, trial(false, BenchOutbox::relay, LEAD_IN));
    trials.put(CDC, trial(true, BenchOutbox::relay, LEAD_IN));
    trials.put(Debezium.NAME, trial(true, table -> new Debezium(table, best), LEAD_IN));
    Map<String, Series> results = arena.rounds().run(Unit.MICROSECONDS, trials);

    List<Row> rows = new ArrayList<>();
    for (String mode : List.of(POLLING, CDC)) {
      for (int percent : new int[] {50, 95}) {
        Map<String, Series> pair = new LinkedHashMap<>();
        pair.put(Row.CATBIRD, results.get(mode).at(percent));
        pair.put(Debezium.NAME, results.get(Debezium.NAME).at(percent));
        rows.add(
            Row.comparing(
                "commit to webhook, %s, p%d".formatted(mode, percent),
                Unit.MICROSECONDS,
                pair,
                TARGET,
                rows.isEmpty() ? List.of(Debezium.NAME + " with " + best) : List.of()));
      }
    }
    return rows;
  }

  private Callable<double[]> trial(
      boolean cdc, Function<BenchOutbox, OutboxReader> contender, int leadIn) {
    // Equal generators give every contender the same gaps in a round, and new ones in the next.
    Random gaps = new Random(0);
    return () -> {
      try (BenchOutbox outbox = new BenchOutbox(server, cdc);
          OutboxReader reader = contender.apply(outbox);
          Connection connection = outbox.pool().getConnection();
          PreparedStatement insert = connection.prepareStatement(INSERT)) {
        reader.prepare();
        reader.start(WebhookPublisher.to(url).withSecret(Payload.SMALL_TEXT));
        for (int i = 0; i < leadIn; i++) {
          micros(insert, i);
        }
        double[] samples = new double[SAMPLES];
        for (int i = 0; i < SAMPLES; i++) {
          Thread.sleep(gaps.nextInt(5, 51));
          samples[i] = micros(insert, i);
        }
        reader.await(leadIn + SAMPLES);
        return samples;
      }
    };
  }

  private double micros(PreparedStatement insert, int number) throws Exception {
    insert.setString(1, "order-" + number);
    insert.setString(2, Payload.SMALL_TEXT);
    long start = System.nanoTime();
    insert.execute();
    Long arrived = arrivals.poll(1, TimeUnit.MINUTES);
    if (arrived == null) {
      throw new IllegalStateException("An event did not arrive.");
    }
    return (arrived - start) / 1000.0;
  }
}
