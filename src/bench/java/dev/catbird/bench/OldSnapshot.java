package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Whether a drain slows while a long transaction keeps the server from removing dead rows. */
final class OldSnapshot implements Measure {
  private static final double TARGET = 0.8;
  private static final String HELD = "the drain with an old snapshot";
  private static final String HORIZON = "SELECT backend_xmin FROM pg_stat_activity WHERE pid = %d";

  @Override
  public String id() {
    return "old-snapshot";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(HELD, () -> new double[] {rate(arena)});
    trials.put(Drain.PLAIN, Drain.ofCatbird(arena, Map.of()));
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    String title = "drain %d jobs with an old snapshot held".formatted(Drain.JOBS);
    return List.of(
        Row.against(title, Unit.PER_SECOND, results, HELD, Drain.PLAIN, TARGET, List.of()));
  }

  /** The snapshot is older than the first job. */
  private static double rate(Arena arena) throws Exception {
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
