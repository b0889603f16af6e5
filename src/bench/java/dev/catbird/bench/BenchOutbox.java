package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.relay.Cdc;
import dev.catbird.relay.Event;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Publisher;
import dev.catbird.relay.Relay;
import dev.catbird.relay.RelayListener;
import dev.catbird.relay.Route;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;

/** A fresh outbox table as Catbird's setup makes it, which its relay and the peer read alike. */
final class BenchOutbox implements AutoCloseable {
  static final String ROUTE = "sink";

  private static final String FILL =
      """
      INSERT INTO %s (aggregate_type, aggregate_id, event_type, payload)
      SELECT 'order', 'order-' || n %% %d, 'order.changed',
             json_build_object('number', n, 'email', 'user@example.org', 'text', %s)
      FROM generate_series(1, %d) n""";

  private static final String VARIED_TEXT = "encode(sha512(int4send(n)), 'hex')";

  private final Schema schema;
  private final HikariDataSource pool;
  private final Outbox outbox;

  /** With {@code cdc}, the table has a publication in place of its trigger. */
  BenchOutbox(Server server, boolean cdc) throws SQLException {
    schema = server.schema();
    schema.empty();
    pool = schema.address().openPool(10);
    Outbox table = Outbox.table(table());
    outbox = cdc ? table.withCdc(Cdc.from(server.jdbcUrl()).withPublication(publication())) : table;
    try (Relay relay = builder(event -> {}).build()) {
      relay.setup();
    }
  }

  /** A server of the relay's own, since this setting would add to every other measure's WAL. */
  static Server startServer() throws SQLException {
    return Server.start(Map.of("wal_level", "logical"));
  }

  Schema schema() {
    return schema;
  }

  String table() {
    return schema.name() + ".outbox";
  }

  String publication() {
    return schema.name();
  }

  DataSource pool() {
    return pool;
  }

  /** Each aggregate's events lie as far apart as they can. */
  void fill(int events, int aggregates) throws SQLException {
    insert(events, aggregates, VARIED_TEXT);
  }

  void fill(Load load, int aggregates) throws SQLException {
    insert(load.count(), aggregates, "'" + load.text() + "'");
  }

  private void insert(int events, int aggregates, String text) throws SQLException {
    schema.server().execute(FILL.formatted(table(), aggregates, text, events));
    schema.analyze();
    schema.server().checkpoint();
  }

  /** Catbird's relay, at its defaults. */
  OutboxReader relay() {
    Semaphore delivered = new Semaphore(0);
    RelayListener counter =
        new RelayListener() {
          @Override
          public void onPublished(String publisher, Event event, Duration took) {
            delivered.release();
          }
        };
    return new OutboxReader() {
      private Relay relay;

      @Override
      public long start(Publisher publisher) {
        long start = System.nanoTime();
        relay = builder(publisher).withListener(counter).build().start();
        return start;
      }

      @Override
      public long await(int events) throws Exception {
        awaitDelivered(delivered, events);
        String anyJob = "SELECT max(id) FROM %s.cb_jobs".formatted(schema.name());
        return schema.server().awaitNull(anyJob, "The relay left some jobs unsettled.");
      }

      @Override
      public void close() {
        relay.close();
      }
    };
  }

  static void awaitDelivered(Semaphore delivered, int events) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
    // Polled, so that no delivery has a thread to wake.
    while (!delivered.tryAcquire(events)) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException(
            "Only %d events of %d arrived.".formatted(delivered.availablePermits(), events));
      }
      Thread.sleep(2);
    }
  }

  @Override
  public void close() throws SQLException {
    pool.close();
    schema.server().execute("DROP PUBLICATION IF EXISTS " + publication());
  }

  private Relay.Builder builder(Publisher publisher) {
    return Relay.builder(pool)
        .withSchema(schema.name())
        .from(outbox)
        .route(Route.to(ROUTE, publisher));
  }
}
