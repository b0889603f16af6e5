package dev.catbird.bench;

import dev.catbird.examples.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;

/** The one PostgreSQL server that every contender uses, and the schema that they take turns in. */
final class Server implements AutoCloseable {
  private static final List<String> DURABILITY =
      List.of("fsync", "synchronous_commit", "full_page_writes");

  // Large enough that a run's tables fit in memory, and that no checkpoint starts during a run.
  private static final Map<String, String> EMBEDDED_SETTINGS =
      Map.of("shared_buffers", "1GB", "max_wal_size", "8GB", "checkpoint_timeout", "30min");

  private static final String TABLES =
      """
      SELECT string_agg(format('%%I.%%I', schemaname, tablename), ', ')
      FROM pg_tables WHERE schemaname = '%s'
      """;

  private final Database database;

  private Server(Database database) {
    this.database = database;
  }

  static Server start() throws SQLException {
    Server server = new Server(Database.open(EMBEDDED_SETTINGS));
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

  Address address() {
    return Address.of(database.jdbcUrl(), schema());
  }

  String schema() {
    return database.schema();
  }

  String describe() throws SQLException {
    return "PostgreSQL %s with durable commits and shared_buffers %s; Java %s on %d cores"
        .formatted(
            query("SHOW server_version"),
            query("SHOW shared_buffers"),
            System.getProperty("java.version"),
            Runtime.getRuntime().availableProcessors());
  }

  void emptySchema() throws SQLException {
    execute("DROP SCHEMA IF EXISTS %1$s CASCADE; CREATE SCHEMA %1$s".formatted(schema()));
  }

  void analyze() throws SQLException {
    execute("ANALYZE " + query(TABLES.formatted(schema())));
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

  @Override
  public void close() {
    database.close();
  }
}
