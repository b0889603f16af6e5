package dev.catbird.examples;

import dev.catbird.Catbird;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;

/** Keeps a table of totals from the stream, with each message counted exactly once. */
public final class Projecting {
  record Order(String customer, long cents) {}

  private static final Subscription TOTALS = Subscription.fromOldest("totals", "order.*.paid");

  private static final String ADD =
      """
      INSERT INTO %s AS t VALUES (?, ?)
      ON CONFLICT (customer) DO UPDATE SET cents = t.cents + excluded.cents""";

  private final DataSource dataSource;
  private final Catbird catbird;
  private final String table;

  private Projecting(Database database, Catbird catbird) {
    this.dataSource = database.pool();
    this.catbird = catbird;
    this.table = database.schema() + ".totals";
  }

  public static void main(String[] arguments) throws SQLException, InterruptedException {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      new Projecting(database, catbird).run();
    }
  }

  private void run() throws SQLException, InterruptedException {
    createTable();
    catbird.runtime().consumeInTransaction(TOTALS, this::addToTotals).start();

    pay(1, new Order("north", 1200));
    pay(2, new Order("south", 500));
    catbird.publish("order.3.placed", new Order("south", 9900));
    pay(4, new Order("north", 300));
    pay(4, new Order("north", 300));

    while (catbird.cursors().get(0).lag() > 0) {
      Thread.sleep(20);
    }
    printTotals();
  }

  private void pay(long id, Order order) throws SQLException {
    try (Connection tx = dataSource.getConnection()) {
      tx.setAutoCommit(false);
      NewMessage paid =
          NewMessage.of("order." + id + ".paid", order)
              .withKey(order.customer())
              .withDeduplicationKey("payment");
      catbird.on(tx).publish(paid);
      tx.commit();
    }
  }

  private void addToTotals(List<Message> messages, Connection tx) throws SQLException {
    try (PreparedStatement add = tx.prepareStatement(ADD.formatted(table))) {
      for (Message message : messages) {
        Order order = message.payload(Order.class);
        add.setString(1, order.customer());
        add.setLong(2, order.cents());
        add.addBatch();
      }
      add.executeBatch();
    }
  }

  private void createTable() throws SQLException {
    try (Connection connection = dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE " + table + " (customer text PRIMARY KEY, cents bigint)");
    }
  }

  private void printTotals() throws SQLException {
    try (Connection connection = dataSource.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT * FROM " + table + " ORDER BY customer")) {
      while (rows.next()) {
        System.out.println(rows.getString(1) + " " + rows.getLong(2));
      }
    }
  }
}
