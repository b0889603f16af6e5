package dev.catbird.bench;

import java.sql.SQLException;
import java.util.Map;

/** One contender's turn in the schema, with a pool of its own. */
final class Run implements AutoCloseable {
  private final Schema schema;
  private final Contender contender;
  private final Driver driver;

  Run(Schema schema, Contender contender, Driver driver, Map<String, Integer> settings)
      throws Exception {
    this(schema, schema.address(), contender, driver, settings);
  }

  /** With the contender's connections going to the address, which leads to the same schema. */
  Run(
      Schema schema,
      Address address,
      Contender contender,
      Driver driver,
      Map<String, Integer> settings)
      throws Exception {
    this.schema = schema;
    this.contender = contender;
    this.driver = driver;
    driver.open(address, settings);
  }

  /** The same tables, from another process. */
  Run join(Driver other) throws Exception {
    return new Run(schema, contender, other, Map.of());
  }

  Driver driver() {
    return driver;
  }

  /** Makes a checkpoint, and returns the {@code nanoTime} after it. */
  long startClock() throws SQLException {
    schema.server().checkpoint();
    return System.nanoTime();
  }

  static double perSecond(int jobs, long startNanos, long endNanos) {
    return jobs * 1e9 / (endNanos - startNanos);
  }

  /** Stores a backlog, and the planner's statistics on it. */
  void fill(int jobs, int batchSize, String text) throws Exception {
    driver.enqueueAll(jobs, batchSize, text);
    schema.analyze();
  }

  /** Jobs a second, from starting the workers until the backlog is settled in the database. */
  double drain(int jobs) throws Exception {
    long start = startClock();
    driver.startWorkers(jobs);
    return perSecond(jobs, start, awaitSettled());
  }

  /**
   * Items a second, from the first enqueue until all is settled, with the workers running.
   *
   * @param jobsPerItem how many jobs each item comes to, itself included
   */
  double endToEnd(int items, int batchSize, int jobsPerItem) throws Exception {
    driver.startWorkers(items * jobsPerItem);
    long start = startClock();
    driver.enqueueAll(items, batchSize, Payload.SMALL_TEXT);
    return perSecond(items, start, awaitSettled());
  }

  /** Returns the {@code nanoTime} by which each job had run and its end had been committed. */
  long awaitSettled() throws Exception {
    driver.awaitHandlers();
    String anyLeft = selectUnsettled("max(" + contender.unsettled().key() + ")");
    return schema.server().awaitNull(anyLeft, contender.name() + " left some jobs unsettled.");
  }

  void requireStored(int jobs) throws SQLException {
    long stored = schema.server().queryLong(selectUnsettled("count(*)"));
    if (stored != jobs) {
      throw new IllegalStateException(
          "%s stored %d jobs of %d.".formatted(contender.name(), stored, jobs));
    }
  }

  private String selectUnsettled(String expression) {
    return contender.unsettled().select(expression, schema.name());
  }

  @Override
  public void close() throws Exception {
    driver.stop();
  }
}
