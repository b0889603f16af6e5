package dev.catbird.bench;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import dev.catbird.bench.Contender.MaxJobs;
import dev.catbird.bench.Contender.UnsettledJobs;
import dev.catbird.bench.Contender.Wakeups;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** Whether jobs that wait for signals, and schedules, slow down the plain jobs of their queue. */
final class CrowdedDrain implements DrainVariant {
  private static final int WAITING = Options.scaled(1_000_000);
  private static final int SCHEDULES = Options.scaled(10_000);
  private static final double TARGET = 0.9;

  private Schema schema;
  private long lastWaiting;

  @Override
  public String id() {
    return "crowded";
  }

  @Override
  public String title() {
    return "beside %d waiting and %d schedules".formatted(WAITING, SCHEDULES);
  }

  @Override
  public double target() {
    return TARGET;
  }

  @Override
  public void prepare(Arena arena) throws SQLException {
    schema = arena.server().newSchema("crowded");
    lastWaiting = crowd(schema);
  }

  /** Returns the highest id of a waiting job. */
  private static long crowd(Schema schema) throws SQLException {
    Progress.log("storing %d waiting jobs and %d schedules", WAITING, SCHEDULES);
    try (HikariDataSource pool = schema.address().openPool(4);
        Catbird catbird = CatbirdLibrary.migrated(pool, schema.name());
        Connection tx = pool.getConnection()) {
      long lastWaiting = CrowdedJobs.addWaiting(catbird, WAITING);
      tx.setAutoCommit(false);
      CrowdedJobs.addSchedules(catbird.on(tx), SCHEDULES);
      tx.commit();
      schema.vacuum();
      return lastWaiting;
    }
  }

  @Override
  public double rate(Arena arena) throws Exception {
    Contender contender =
        new Contender(
            "catbird-crowded",
            Row.CATBIRD,
            () -> ChildProcess.java(CrowdedJobs.class),
            new UnsettledJobs("cb_jobs", "id", "id > " + lastWaiting),
            MaxJobs.ANY,
            Wakeups.ANY_PROCESS);
    double rate;
    try (Run run = new Run(schema, contender, new JavaDriver(new CrowdedJobs()), Map.of())) {
      run.fill(Drain.JOBS, Drain.FILL_BATCH, Payload.SMALL_TEXT);
      rate = run.drain(Drain.JOBS);
    }
    // The plain drain starts each round with no results and no dead rows, and so must this one.
    schema.server().execute("TRUNCATE %s.cb_job_results".formatted(schema.name()));
    schema.vacuum();
    return rate;
  }

  @Override
  public void finish() throws SQLException {
    String count = "SELECT count(*) FROM %s.cb_jobs WHERE id <= %d";
    long waiting =
        Long.parseLong(schema.server().query(count.formatted(schema.name(), lastWaiting)));
    schema.close();
    if (waiting != WAITING) {
      throw new IllegalStateException("Only %d of %d jobs still wait.".formatted(waiting, WAITING));
    }
  }
}
