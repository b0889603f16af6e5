package dev.catbird.bench;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Where a run keeps its tables: as a JDBC URL for Java, and in parts for Node. */
record Address(
    String jdbcUrl,
    String schema,
    String host,
    String port,
    String database,
    String user,
    String password,
    String sslMode) {

  static Address of(String jdbcUrl, String schema) {
    Properties parts = org.postgresql.Driver.parseURL(jdbcUrl, null);
    return new Address(
        jdbcUrl,
        schema,
        parts.getProperty("PGHOST"),
        parts.getProperty("PGPORT"),
        parts.getProperty("PGDBNAME"),
        parts.getProperty("user", System.getProperty("user.name")),
        parts.getProperty("password", ""),
        parts.getProperty("sslmode", "disable"));
  }

  /** A pool with all its connections open, and the schema as its search path. */
  HikariDataSource openPool(int size) throws SQLException {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(jdbcUrl);
    config.setSchema(schema);
    config.setMaximumPoolSize(size);
    // The peers' bulk calls are JDBC batches, which this turns into multi-row inserts.
    config.addDataSourceProperty("reWriteBatchedInserts", "true");
    HikariDataSource pool = new HikariDataSource(config);
    List<Connection> connections = new ArrayList<>();
    while (connections.size() < size) {
      connections.add(pool.getConnection());
    }
    for (Connection connection : connections) {
      connection.close();
    }
    return pool;
  }
}
