package dev.catbird.cli;

import dev.catbird.support.Sql;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** The relay's quick start: its file and its INSERT, on a server of its own that allows CDC. */
final class QuickStart implements AutoCloseable {
  static final Path FILE = Path.of("src/test/resources/dev/catbird/cli/quick-start.yaml");
  static final String PASSWORD = "hunter2";
  static final String SECRET = "s3cret: #with ${ODD} 'characters'";

  private final EmbeddedPostgres server;

  QuickStart() throws IOException {
    server = EmbeddedPostgres.builder().setServerConfig("wal_level", "logical").start();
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
        "postgres://postgres:%s@127.0.0.1:%d/postgres".formatted(PASSWORD, server.getPort()),
        "WEBHOOK_SECRET",
        SECRET);
  }

  void insert() throws SQLException {
    try (Connection connection = server.getPostgresDatabase().getConnection()) {
      Sql.execute(
          connection,
          """
          INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload)
          VALUES ('order', 'order-123', 'order.created', '{"amount": 100}')""");
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
