package dev.catbird.cli;

import dev.catbird.support.LogicalServer;
import dev.catbird.support.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;

/** The relay's quick start: its file and its INSERT, in a database of its own that allows CDC. */
final class QuickStart implements AutoCloseable {
  static final Path FILE = Path.of("src/test/resources/dev/catbird/cli/quick-start.yaml");
  static final String PASSWORD = "hunter2";
  static final String SECRET = "s3cret: #with ${ODD} 'characters'";

  private final String database = "start_" + UUID.randomUUID().toString().substring(0, 8);

  QuickStart() throws SQLException {
    execute("postgres", "CREATE DATABASE " + database);
  }

  /** The file, with addresses on loopback. */
  static String yaml(String receiver) throws IOException {
    return Files.readString(FILE)
        .replace("https://service.example.org", receiver)
        .replace("metrics_port: 9090", "metrics_port: 0\n  metrics_host: 127.0.0.1");
  }

  Map<String, String> environment() {
    return Map.of(
        "DATABASE_URL",
        "postgres://postgres:%s@127.0.0.1:%d/%s"
            .formatted(PASSWORD, LogicalServer.port(), database),
        "WEBHOOK_SECRET",
        SECRET);
  }

  void insert() throws SQLException {
    execute(
        database,
        """
        INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload)
        VALUES ('order', 'order-123', 'order.created', '{"amount": 100}')""");
  }

  /** Ends the database's sessions, and lets no more begin. */
  @Override
  public void close() throws SQLException {
    execute("postgres", "ALTER DATABASE " + database + " ALLOW_CONNECTIONS false");
    execute(
        "postgres",
        "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE datname = ?",
        database);
  }

  private static void execute(String database, String sql, Object... parameters)
      throws SQLException {
    try (Connection connection = DriverManager.getConnection(LogicalServer.jdbcUrl(database))) {
      Sql.execute(connection, sql, parameters);
    }
  }
}
