package dev.catbird.bench;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.beans.DirectFieldAccessor;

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
    // Until it is full, so that it opens only the connections that are asked for below.
    config.setMinimumIdle(0);
    HikariDataSource pool = new HikariDataSource(config);
    openWithoutPauses(pool, size);
    List<Connection> connections = new ArrayList<>();
    while (connections.size() < size) {
      connections.add(pool.getConnection());
    }
    for (Connection connection : connections) {
      connection.close();
    }
    pool.setMinimumIdle(size);
    return pool;
  }

  /**
   * The pool's one opening thread sleeps 30 ms after each connection, which over all runs comes to
   * minutes. No setting gives it more threads than there are cores.
   */
  private static void openWithoutPauses(HikariDataSource pool, int size) {
    ThreadPoolExecutor openers =
        (ThreadPoolExecutor)
            new DirectFieldAccessor(pool.getHikariPoolMXBean())
                .getPropertyValue("addConnectionExecutor");
    openers.setMaximumPoolSize(size);
    openers.setCorePoolSize(size);
  }
}
