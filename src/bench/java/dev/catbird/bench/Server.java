package dev.catbird.bench;

import dev.catbird.examples.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The one PostgreSQL server that every contender uses. */
final class Server implements AutoCloseable {
  private static final List<String> DURABILITY =
      List.of("fsync", "synchronous_commit", "full_page_writes");

  // Large enough that a run's tables fit in memory, and that no checkpoint starts during a run.
  private static final Map<String, String> EMBEDDED_SETTINGS =
      Map.of("shared_buffers", "1GB", "max_wal_size", "8GB", "checkpoint_timeout", "30min");

  private static final Duration AWAIT_TIMEOUT = Duration.ofMinutes(1);

  private final Database database;

  private Server(Database database) {
    this.database = database;
  }

  static Server start() throws SQLException {
    return start(Map.of());
  }

  /** With further settings, if it is an embedded one. */
  static Server start(Map<String, String> more) throws SQLException {
    Map<String, String> settings = new HashMap<>(EMBEDDED_SETTINGS);
    settings.putAll(more);
    Server server = new Server(Database.open(settings));
    try {
      server.requireDurability();
    } catch (SQLException | RuntimeException e) {
      server.close();
      throw e;
    }
    return server;
  }

  private void requireDurability() throws SQLException {
    for (String setting : DURABILITY) {
      String value = query("SHOW " + setting);
      if (!value.equals("on")) {
        throw new IllegalStateException(
            "The server has %s = %s, which would flatter every rate. Turn it on."
                .formatted(setting, value));
      }
    }
  }

  String jdbcUrl() {
    return database.jdbcUrl();
  }

  /** The schema that the contenders take turns in. */
  Schema schema() {
    return new Schema(this, database.schema());
  }

  /** A further, empty schema, for what takes too long to build in each round. */
  Schema newSchema(String suffix) throws SQLException {
    Schema schema = new Schema(this, database.schema() + "_" + suffix);
    schema.empty();
    return schema;
  }

  String describe() throws SQLException {
    return "PostgreSQL %s with durable commits and shared_buffers %s; Java %s on %d cores"
        .formatted(
            query("SHOW server_version"),
            query("SHOW shared_buffers"),
            System.getProperty("java.version"),
            Runtime.getRuntime().availableProcessors());
  }

  /** Keeps a run from paying for the writes that came before it. */
  void checkpoint() throws SQLException {
    execute("CHECKPOINT");
  }

  void execute(String sql) throws SQLException {
    try (Connection connection = database.pool().getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The query's single value as text, or null. */
  String query(String sql) throws SQLException {
    try (Connection connection = database.pool().getConnection();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      return result.getString(1);
    }
  }

  /** How much write-ahead log the whole server has made so far. */
  long walBytes() throws SQLException {
    return queryLong("SELECT pg_current_wal_insert_lsn() - '0/0'");
  }

  long queryLong(String sql) throws SQLException {
    return Long.parseLong(query(sql));
  }

  /** Returns the {@code nanoTime} by which the query's value had become null. */
  long awaitNull(String sql, String otherwise) throws SQLException, InterruptedException {
    long deadline = System.nanoTime() + AWAIT_TIMEOUT.toNanos();
    // A query sees what was committed when it began, so its own duration is not counted.
    for (long asked = System.nanoTime(); asked - deadline < 0; asked = System.nanoTime()) {
      if (query(sql) == null) {
        return asked;
      }
      Thread.sleep(1);
    }
    throw new IllegalStateException(otherwise);
  }

  @Override
  public void close() {
    database.close();
  }
}
