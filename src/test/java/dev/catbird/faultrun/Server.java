package dev.catbird.faultrun;

import dev.catbird.support.ChildJvm;
import dev.catbird.support.Sql;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One durable PostgreSQL server, as a child of this process. */
final class Server {
  // Frequent checkpoints keep recovery after a crash to seconds.
  private static final List<String> SETTINGS =
      List.of(
          "fsync=on",
          "synchronous_commit=on",
          "listen_addresses=127.0.0.1",
          "unix_socket_directories=",
          "max_connections=200",
          "shared_buffers=256MB",
          "checkpoint_timeout=30s");

  private final Path programs;
  private final Path data;
  private final List<String> settings = new ArrayList<>(SETTINGS);
  private volatile InetSocketAddress address;
  private volatile Process process;

  Server(Path programs, Path data, String... settings) {
    this.programs = programs;
    this.data = data;
    this.settings.addAll(List.of(settings));
  }

  static String jdbcUrl(int port) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=postgres&sslmode=disable";
  }

  Path data() {
    return data;
  }

  InetSocketAddress address() {
    return address;
  }

  /** Returns once the server takes connections. */
  void start() {
    Patience.until(
        "the server in " + data + " starts",
        () -> {
          // Again if it has ended: another socket may have taken the port meanwhile.
          if (process == null || !process.isAlive()) {
            launch();
          }
          return holds("true");
        });
  }

  /** An immediate shutdown: no checkpoint, so the next start recovers from the WAL. */
  void crash() throws IOException, InterruptedException {
    if (process != null && process.isAlive()) {
      ChildJvm.signal("QUIT", process.pid());
    }
  }

  void awaitExit() throws InterruptedException {
    if (process != null) {
      process.waitFor();
    }
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(jdbcUrl(address.getPort()));
  }

  void execute(String sql) throws SQLException {
    try (Connection connection = connect()) {
      Sql.execute(connection, sql);
    }
  }

  <T> T value(Class<T> type, String sql, Object... parameters) throws SQLException {
    try (Connection connection = connect()) {
      return Sql.query(connection, type, sql, parameters).get(0);
    }
  }

  boolean holds(String condition, Object... parameters) throws SQLException {
    return value(Boolean.class, "SELECT (" + condition + ") IS TRUE", parameters);
  }

  /** Changes a setting for all sessions, also those that are open. */
  void set(String name, String value) throws SQLException {
    execute("ALTER SYSTEM SET " + name + " = '" + value + "'");
    execute("SELECT pg_reload_conf()");
    Patience.until(name + " is " + value, () -> holds("current_setting(?) = ?", name, value));
  }

  private void launch() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      address = (InetSocketAddress) free.getLocalSocketAddress();
    }
    List<String> command = new ArrayList<>();
    // PostgreSQL refuses to run as root, so this does as the embedded server does.
    if (System.getProperty("user.name").equals("root")) {
      command.addAll(List.of("unshare", "-U"));
    }
    command.addAll(List.of(programs.resolve("postgres").toString(), "-D", data.toString()));
    command.add("--port=" + address.getPort());
    settings.forEach(setting -> command.add("--" + setting));
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(Path.of(data + ".log").toFile()))
            .start();
  }
}
