package dev.catbird.examples;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.relay.DeadLetter;
import dev.catbird.relay.Event;
import dev.catbird.relay.KafkaPublisher;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.RedisPublisher;
import dev.catbird.relay.Relay;
import dev.catbird.relay.RelayListener;
import dev.catbird.relay.Route;
import dev.catbird.relay.WebhookPublisher;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;

/** Relays two rows of an outbox to a publisher of its own, which refuses one the first time. */
public final class Relaying {
  private static final String INSERT =
      "INSERT INTO %s (aggregate_type, aggregate_id, event_type, payload) VALUES ('order', '7', ?, ?::json)";

  private static final Semaphore DEAD = new Semaphore(0);
  private static final Semaphore PRINTED = new Semaphore(0);
  private static volatile boolean knowsRefunds;

  private Relaying() {}

  public static void main(String[] arguments) throws Exception {
    try (Database database = Database.open()) {
      DataSource dataSource = database.pool();
      String table = database.schema() + ".outbox";
      String secret = "whsec_c2VjcmV0IG9mIHRoZSBleGFtcGxl";

      Relay.Builder builder =
          Relay.builder(dataSource)
              .from(Outbox.table(table))
              .route(
                  Route.to(
                          "billing",
                          WebhookPublisher.to("https://example.org/in").withSecret(secret))
                      .withEventTypes("invoice.#"))
              .route(
                  Route.to("kafka", KafkaPublisher.to("localhost:9092", "events.{aggregate_type}"))
                      .withEventTypes("user.#"))
              .route(
                  Route.to("redis", RedisPublisher.to("redis://localhost", "events"))
                      .withEventTypes("*.viewed"))
              .route(Route.to("own", event -> print(event)).withEventTypes("order.#"));

      builder
          .withSchema(database.schema())
          .withDeadLetterView(table + "_dead_letter")
          .withListener(
              new RelayListener() {
                @Override
                public void onDeadLetter(String publisher) {
                  DEAD.release();
                }
              });

      try (Relay relay = builder.build()) {
        relay.setup();
        relay.start();
        serve(relay, dataSource, table);
      }
    }
  }

  private static void serve(Relay relay, DataSource dataSource, String table) throws Exception {
    insert(dataSource, table, "order.created", "{\"total\": 100}");
    insert(dataSource, table, "order.refunded", "{}");
    DEAD.acquire();
    knowsRefunds = true;

    for (DeadLetter dead : relay.deadLetters().list(0, 100)) {
      System.out.println("dead: " + dead.eventType());
      relay.deadLetters().resend(dead.id());
    }

    PRINTED.acquire(2);
  }

  private static void print(Event event) {
    if (event.type().equals("order.refunded") && !knowsRefunds) {
      throw new PermanentFailureException("Refunds are not understood yet.");
    }
    System.out.println(event.type() + " " + event.payload());
    PRINTED.release();
  }

  private static void insert(DataSource dataSource, String table, String type, String payload)
      throws SQLException {
    try (Connection connection = dataSource.getConnection();
        PreparedStatement insert = connection.prepareStatement(INSERT.formatted(table))) {
      insert.setString(1, type);
      insert.setString(2, payload);
      insert.execute();
    }
  }
}
