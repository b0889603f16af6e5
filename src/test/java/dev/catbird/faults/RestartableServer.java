package dev.catbird.faults;

import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.util.FileSystemUtils;

/**
 * An embedded server for one test class alone, which keeps its data and its port when it is
 * stopped.
 */
final class RestartableServer implements BeforeAllCallback, AfterAllCallback {
  private Path directory;
  private EmbeddedPostgres server;
  private int port;

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    directory = Files.createTempDirectory("catbird-server");
    start();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    stop();
    FileSystemUtils.deleteRecursively(directory);
  }

  String jdbcUrl() {
    return server.getJdbcUrl("postgres", "postgres");
  }

  void start() throws IOException {
    server =
        EmbeddedPostgres.builder()
            .setDataDirectory(directory)
            .setCleanDataDirectory(false)
            .setPort(port)
            // Off in an embedded server, where a crash would then lose logged commits too.
            .setServerConfig("synchronous_commit", "on")
            .setPGStartupWait(Wait.LIMIT)
            .start();
    port = server.getPort();
  }

  /** Starts as a read-only standby, as the server that is failed over to does. */
  void startAsStandby() throws IOException {
    Files.createFile(directory.resolve("standby.signal"));
    start();
  }

  void promote() throws SQLException {
    try (Connection connection = server.getPostgresDatabase().getConnection()) {
      Sql.execute(connection, "SELECT pg_promote()");
    }
  }

  /** Kills one of the server's processes, and waits until it has recovered from that. */
  void crash() throws SQLException {
    DataSource database = server.getPostgresDatabase();
    try (Connection victim = database.getConnection();
        Connection witness = database.getConnection()) {
      int pid = Sql.query(victim, Integer.class, "SELECT pg_backend_pid()").get(0);
      ProcessHandle.of(pid).orElseThrow().destroyForcibly();
      Wait.until(() -> !witness.isValid(0));
    }
    Wait.until(
        () -> {
          try (Connection connection = database.getConnection()) {
            return connection.isValid(0);
          } catch (SQLException stillRecovering) {
            return false;
          }
        });
  }

  void stop() throws IOException {
    server.close();
  }
}
