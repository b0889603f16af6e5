package dev.catbird.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One contender's turn in the schema, with a pool of its own. */
final class Run implements AutoCloseable {
  static final int POLL_MILLIS = 5;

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

  Schema schema() {
    return schema;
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

  /** Jobs a second that the bulk call stores. */
  double enqueueAll(int jobs, int batchSize, String text) throws Exception {
    long start = startClock();
    driver.enqueueAll(jobs, batchSize, text);
    long end = System.nanoTime();
    requireStored(jobs);
    return perSecond(jobs, start, end);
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
    return awaitNoneUnsettled();
  }

  /** For workers that run only some of the jobs that they expect. Throws if progress stops. */
  static void awaitHandled(List<Driver> drivers, int jobs) throws Exception {
    int before = -1;
    long progressedAt = 0;
    for (int handled = handled(drivers); handled < jobs; handled = handled(drivers)) {
      if (handled > before) {
        before = handled;
        progressedAt = System.nanoTime();
      } else if (System.nanoTime() - progressedAt > TimeUnit.SECONDS.toNanos(Tally.STALL_SECONDS)) {
        throw new IllegalStateException((jobs - handled) + " jobs never ran.");
      }
      Thread.sleep(POLL_MILLIS);
    }
  }

  static int handled(List<Driver> drivers) throws Exception {
    int handled = 0;
    for (Driver driver : drivers) {
      handled += driver.handled();
    }
    return handled;
  }

  /** Returns the {@code nanoTime} by which the end of every stored job had been committed. */
  long awaitNoneUnsettled() throws SQLException, InterruptedException {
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

  /** For Catbird, which keeps its results. */
  void requireCompleted(int jobs) throws SQLException {
    schema.requireCount(
        "cb_job_results, generate_series(1, coalesce(cardinality(packed), 1)) WHERE state = 'COMPLETED'",
        jobs);
  }

  private String selectUnsettled(String expression) {
    return contender.unsettled().select(expression, schema.name());
  }

  @Override
  public void close() throws Exception {
    driver.stop();
  }
}
