package dev.catbird.testing;

import dev.catbird.error.internal.Require;
import java.util.UUID;
import javax.sql.DataSource;
import org.postgresql.Driver;

/**
 * The connections of one test. The driver's pool is too plain for production, but needs no further
 * library, and a connection for each statement would make a test many times slower.
 */
@SuppressWarnings("deprecation")
final class TestPool {
  private final org.postgresql.ds.PGPoolingDataSource pool =
      new org.postgresql.ds.PGPoolingDataSource();

  TestPool(String jdbcUrl) {
    // It cannot be closed without a name.
    pool.setDataSourceName(UUID.randomUUID().toString());
    pool.setUrl(jdbcUrl);
  }

  static void requireUrl(String jdbcUrl) {
    // Not quoted, since it may hold a password.
    if (!new Driver().acceptsURL(Require.present("The URL", jdbcUrl))) {
      throw new IllegalArgumentException(
          "The URL is not of the form jdbc:postgresql://host:port/database?user=...&password=...");
    }
  }

  DataSource dataSource() {
    return pool;
  }

  void close() {
    pool.close();
  }
}
