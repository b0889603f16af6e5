package dev.catbird.testing;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** What a made-up job has for a pool. It never connects. */
final class NoDatabase extends PGSimpleDataSource {
  @Override
  public Connection getConnection() throws SQLException {
    throw new SQLException("A made-up job has no database. Run a real job with a TestKit.");
  }

  @Override
  public Connection getConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    return getConnection();
  }
}
