package dev.catbird.relaying;

import dev.catbird.job.Backoff;
import dev.catbird.relay.DeadLetter;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Publisher;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.TestServer;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A base for tests of the relay, whose outbox lies in the test's own schema. */
abstract class RelayFixture {
  static final String INSERT =
      "INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload) VALUES (?, ?, ?, ?::json)";

  private static final String FILL =
      """
      INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload)
      SELECT 'order', 'a' || a, 'order.changed', json_build_object('n', n)
      FROM generate_series(?::int, ?::int) n, generate_series(1, ?::int) a ORDER BY n, a""";

  @RegisterExtension final TestDatabase db;

  RelayFixture() {
    this(TestServer.jdbcUrl());
  }

  RelayFixture(String jdbcUrl) {
    db = new TestDatabase(jdbcUrl);
  }

  /** Retries quickly and without end. */
  static Route route(String name, Publisher publisher) {
    return Route.to(name, publisher)
        .withBackoff(Backoff.fixed(Duration.ofMillis(50)))
        .withMaxAttempts(10_000);
  }

  static Relay.Builder builder(DataSource pool, String schema, Route... routes) {
    Relay.Builder builder =
        Relay.builder(pool).withSchema(schema).withDeadLetterView(schema + ".outbox_dead_letter");
    List.of(routes).forEach(builder::route);
    return builder;
  }

  Relay.Builder builder(Route... routes) {
    return builder(db.newPool(config -> {}), db.schema(), routes);
  }

  Outbox outbox() {
    return Outbox.table(db.schema() + ".outbox");
  }

  /** Set up, and not yet started. */
  Relay setUp(Relay.Builder builder) {
    Relay relay = db.closeLater(builder.build());
    relay.setup();
    return relay;
  }

  Relay setUp(Route... routes) {
    return setUp(builder(routes).from(outbox()));
  }

  Receiver receiver() throws IOException {
    return db.closeLater(new Receiver());
  }

  void insert(String aggregate, int n) {
    db.execute(INSERT, "order", aggregate, "order.changed", "{\"n\": " + n + "}");
  }

  /** Events {@code from} to {@code to} of the aggregates a1, a2 and so on, interleaved. */
  void fill(int aggregates, int from, int to) {
    db.execute(FILL, from, to, aggregates);
  }

  List<DeadLetter> awaitDeadLetters(Relay relay, int count) {
    Wait.until(() -> relay.deadLetters().list(0, 1000).size() >= count);
    return relay.deadLetters().list(0, 1000);
  }

  void awaitNothingLeft() {
    Wait.until(
        () ->
            db.queryLong("SELECT (SELECT count(*) FROM outbox) + (SELECT count(*) FROM cb_jobs)")
                == 0);
  }
}
