package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/** Whether a drain slows while a long transaction keeps the server from removing dead rows. */
final class OldSnapshot implements DrainVariant {
  private static final double TARGET = 0.8;
  private static final String HORIZON = "SELECT backend_xmin FROM pg_stat_activity WHERE pid = %d";

  @Override
  public String id() {
    return "old-snapshot";
  }

  @Override
  public String title() {
    return "with an old snapshot held";
  }

  @Override
  public double target() {
    return TARGET;
  }

  /** The snapshot is older than the first job. */
  @Override
  public double rate(Arena arena) throws Exception {
    try (HikariDataSource pool = arena.server().schema().address().openPool(1);
        Connection tx = pool.getConnection()) {
      String horizon = HORIZON.formatted(takeSnapshot(tx));
      String before = arena.server().query(horizon);
      double rate = Drain.rate(arena, CatbirdJobs.CONTENDER, Map.of(), Drain.JOBS);
      if (before == null || !before.equals(arena.server().query(horizon))) {
        throw new IllegalStateException("The snapshot was not held throughout the drain.");
      }
      return rate;
    }
  }

  /** Returns the id of the server process that holds it. */
  private static int takeSnapshot(Connection tx) throws SQLException {
    tx.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    tx.setAutoCommit(false);
    try (Statement statement = tx.createStatement();
        ResultSet result = statement.executeQuery("SELECT pg_backend_pid()")) {
      result.next();
      return result.getInt(1);
    }
  }
}
