package dev.catbird.examples;

import static java.time.Duration.ofMinutes;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Enqueues and completes jobs in the same transactions as the application's own rows. */
public final class Transactions {
  private static final Queue BILLING = Queue.named("billing");
  private static final JobType<Long> INVOICE = BILLING.jobType("invoice", Long.class);
  private static final JobType<Long> RECEIPT = BILLING.jobType("receipt", Long.class);

  private final DataSource dataSource;
  private final Catbird catbird;
  private final String ledger;

  private Transactions(Database database, Catbird catbird) {
    this.dataSource = database.pool();
    this.catbird = catbird;
    this.ledger = database.schema() + ".ledger";
  }

  public static void main(String[] arguments) throws SQLException {
    try (Database database = Database.open();
        Catbird catbird = Catbird.builder(database.pool()).withSchema(database.schema()).build()) {
      catbird.migrate();
      new Transactions(database, catbird).run();
    }
  }

  private void run() throws SQLException {
    createLedger();
    catbird
        .runtime()
        .handleInTransaction(INVOICE, (job, tx) -> book(tx, "invoice", job.payload()))
        .handle(RECEIPT, this::bookReceipt)
        .start();

    catbird.awaitJob(placeOrder(7), ofMinutes(1));
    catbird.awaitJob(catbird.enqueue(RECEIPT, 7L).id(), ofMinutes(1));
    printLedger();
  }

  private long placeOrder(long orderId) throws SQLException {
    try (Connection tx = dataSource.getConnection()) {
      tx.setAutoCommit(false);
      book(tx, "order", orderId);
      Enqueued invoice = catbird.on(tx).enqueue(INVOICE, orderId);
      tx.commit(); // the row and the job, or neither
      return invoice.id();
    }
  }

  private void bookReceipt(Job<Long> job) throws SQLException {
    try (Connection tx = dataSource.getConnection()) {
      tx.setAutoCommit(false);
      book(tx, "receipt", job.payload());
      catbird.on(tx).complete(job);
      tx.commit();
    }
  }

  private void book(Connection tx, String kind, long orderId) throws SQLException {
    try (PreparedStatement insert = tx.prepareStatement("INSERT INTO " + ledger + " VALUES (?)")) {
      insert.setString(1, kind + " " + orderId);
      insert.execute();
    }
  }

  private void createLedger() throws SQLException {
    try (Connection connection = dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE " + ledger + " (entry text, id serial)");
    }
  }

  private void printLedger() throws SQLException {
    try (Connection connection = dataSource.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT entry FROM " + ledger + " ORDER BY id")) {
      while (rows.next()) {
        System.out.println(rows.getString(1));
      }
    }
  }
}
