package dev.catbird.bench;

import java.sql.SQLException;

/** The schema that holds a run's tables. Closing drops it. */
record Schema(Server server, String name) implements AutoCloseable {
  private static final String TABLES =
      """
      SELECT string_agg(format('%%I.%%I', schemaname, tablename), ', ')
      FROM pg_tables WHERE schemaname = '%s'
      """;

  Address address() {
    return Address.of(server.jdbcUrl(), name);
  }

  void empty() throws SQLException {
    close();
    server.execute("CREATE SCHEMA " + name);
  }

  void analyze() throws SQLException {
    server.execute("ANALYZE " + tables());
  }

  /** Does now what autovacuum would otherwise do in the middle of a run. */
  void vacuum() throws SQLException {
    server.execute("VACUUM ANALYZE " + tables());
  }

  private String tables() throws SQLException {
    return server.query(TABLES.formatted(name));
  }

  @Override
  public void close() throws SQLException {
    server.execute("DROP SCHEMA IF EXISTS " + name + " CASCADE");
  }
}
