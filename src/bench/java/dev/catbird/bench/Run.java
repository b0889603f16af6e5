package dev.catbird.bench;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/** One contender's turn in the schema, with a pool of its own. */
final class Run implements AutoCloseable {
  private static final Duration SETTLE_TIMEOUT = Duration.ofMinutes(1);

  private final Server server;
  private final Contender contender;
  private final Driver driver;

  Run(Server server, Contender contender, Driver driver, Map<String, Integer> settings)
      throws Exception {
    this.server = server;
    this.contender = contender;
    this.driver = driver;
    driver.open(server.address(), settings);
  }

  /** The same tables, from another process. */
  Run join(Driver other) throws Exception {
    return new Run(server, contender, other, Map.of());
  }

  Driver driver() {
    return driver;
  }

  /** Makes a checkpoint, and returns the {@code nanoTime} after it. */
  long startClock() throws SQLException {
    server.checkpoint();
    return System.nanoTime();
  }

  static double perSecond(int jobs, long startNanos, long endNanos) {
    return jobs * 1e9 / (endNanos - startNanos);
  }

  /** Stores a backlog, and the planner's statistics on it. */
  void fill(int jobs, int batchSize, String text) throws Exception {
    driver.enqueueAll(jobs, batchSize, text);
    server.analyze();
  }

  /** Jobs a second, from starting the workers until the backlog is settled in the database. */
  double drain(int jobs) throws Exception {
    long start = startClock();
    driver.startWorkers(jobs);
    return perSecond(jobs, start, awaitSettled());
  }

  /** Returns the {@code nanoTime} by which each job had run and its end had been committed. */
  long awaitSettled() throws Exception {
    driver.awaitHandlers();
    String anyLeft = selectUnsettled("max(" + contender.unsettled().key() + ")");
    long deadline = System.nanoTime() + SETTLE_TIMEOUT.toNanos();
    // A query sees what was committed when it began, so its own duration is not counted.
    for (long asked = System.nanoTime(); asked - deadline < 0; asked = System.nanoTime()) {
      if (server.query(anyLeft) == null) {
        return asked;
      }
      Thread.sleep(1);
    }
    throw new IllegalStateException(contender.name() + " ran each job but left some unsettled.");
  }

  void requireStored(int jobs) throws SQLException {
    long stored = Long.parseLong(server.query(selectUnsettled("count(*)")));
    if (stored != jobs) {
      throw new IllegalStateException(
          "%s stored %d jobs of %d.".formatted(contender.name(), stored, jobs));
    }
  }

  private String selectUnsettled(String expression) {
    return contender.unsettled().select(expression, server.schema());
  }

  @Override
  public void close() throws Exception {
    driver.stop();
  }
}
