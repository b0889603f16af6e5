package dev.catbird.bench;

import java.sql.SQLException;

/** The schema that holds a run's tables. Closing drops it. */
record Schema(Server server, String name) implements AutoCloseable {
  private static final String TABLES =
      """
      SELECT string_agg(format('%%I.%%I', schemaname, tablename), ', ')
      FROM pg_tables WHERE schemaname = '%s'
      """;

  private static final String BYTES =
      "SELECT sum(%s(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace = '%s'::regnamespace";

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

  long tableBytes() throws SQLException {
    return server.queryLong(BYTES.formatted("pg_table_size", name));
  }

  long indexBytes() throws SQLException {
    return server.queryLong(BYTES.formatted("pg_indexes_size", name));
  }

  /** A condition may follow the table's name. */
  long count(String table) throws SQLException {
    return server.queryLong("SELECT count(*) FROM %s.%s".formatted(name, table));
  }

  void requireCount(String table, long rows) throws SQLException {
    long found = count(table);
    if (found != rows) {
      throw new IllegalStateException("%s has %d rows, not %d.".formatted(table, found, rows));
    }
  }

  private String tables() throws SQLException {
    return server.query(TABLES.formatted(name));
  }

  @Override
  public void close() throws SQLException {
    server.execute("DROP SCHEMA IF EXISTS " + name + " CASCADE");
  }
}
