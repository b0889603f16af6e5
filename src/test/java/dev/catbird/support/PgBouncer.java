package dev.catbird.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.postgresql.Driver;

/** PgBouncer in transaction mode in front of the test server. Its tests are tagged "system". */
public final class PgBouncer implements AutoCloseable {
  private static final String CONFIG =
      """
      [databases]
      %s = host=%s port=%s user=%s password='%s'

      [pgbouncer]
      listen_addr = 127.0.0.1
      listen_port = %d
      unix_socket_dir =
      auth_type = any
      pool_mode = transaction
      default_pool_size = 4
      ; Each transaction gets another session, so that leaning on session state fails at once.
      server_round_robin = 1
      ignore_startup_parameters = extra_float_digits
      """;

  private final int port;
  private final Process process;

  /** Starts PgBouncer, with its files in {@code directory}, and waits until it listens. */
  public PgBouncer(Path directory) throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = free.getLocalPort();
    }
    Properties server = Driver.parseURL(TestServer.jdbcUrl(), null);
    Path config = directory.resolve("pgbouncer.ini");
    Files.writeString(
        config,
        CONFIG.formatted(
            server.getProperty("PGDBNAME"),
            server.getProperty("PGHOST"),
            server.getProperty("PGPORT"),
            server.getProperty("user"),
            server.getProperty("password", "unused").replace("'", "''"),
            port));
    List<String> command = new ArrayList<>(List.of("pgbouncer", config.toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--user=nobody"); // It does not run as root.
    }
    Path log = directory.resolve("pgbouncer.log");
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Wait.until(() -> !process.isAlive() || Files.readString(log).contains("listening on"));
    if (!process.isAlive()) {
      throw new IllegalStateException("PgBouncer did not start: " + Files.readString(log));
    }
  }

  /** Without named statements, which PgBouncer passes on only from version 1.21. */
  public String jdbcUrl() {
    return TestServer.jdbcUrlVia(port, "sslmode=disable&prepareThreshold=0");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
