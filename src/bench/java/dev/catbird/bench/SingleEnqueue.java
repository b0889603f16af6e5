package dev.catbird.bench;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** What an enqueue costs beyond the cheapest durable write of the same payload. */
final class SingleEnqueue implements Measure {
  private static final int JOBS = Options.scaled(30_000);
  static final int THREADS = 8;
  private static final double TARGET_ALONE = 0.8;
  private static final double TARGET_WITH_WORKERS = 0.7;

  private static final String BARE = "bare insert";
  private static final String ALONE = "single enqueues";
  private static final String WITH_WORKERS = "single enqueues, workers running";

  interface BareWrite {
    void commit(Connection connection, String json) throws SQLException;
  }

  interface Write {
    void commit(Payload payload) throws Exception;
  }

  @Override
  public String id() {
    return "single";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Address address = arena.server().schema().address();
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(ALONE, () -> new double[] {alone(arena)});
    trials.put(BARE, () -> new double[] {bare(arena, address, JOBS, BareTable::insert)});
    trials.put(WITH_WORKERS, () -> new double[] {withWorkers(arena)});
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    return List.of(
        row(ALONE, results, TARGET_ALONE), row(WITH_WORKERS, results, TARGET_WITH_WORKERS));
  }

  private static Row row(String trial, Map<String, Series> results, double target) {
    return Row.against(trial, Unit.PER_SECOND, results, trial, BARE, target, List.of());
  }

  /** Rows a second that {@code write} adds to a {@link BareTable}, from several threads. */
  static double bare(Arena arena, Address address, int rows, BareWrite write) throws Exception {
    try (Run run = arena.begin(arena.catbird(), address, Map.of())) {
      BareTable table = BareTable.create(arena.server().schema());
      long start = run.startClock();
      writeInParallel(rows, borrowing(arena.catbird().pool(), write));
      long end = System.nanoTime();
      table.requireRows(rows);
      return Run.perSecond(rows, start, end);
    }
  }

  /** Takes a connection for each write, once the payload has been encoded. */
  static Write borrowing(DataSource pool, BareWrite write) {
    return payload -> {
      String json = payload.json();
      try (Connection connection = pool.getConnection()) {
        write.commit(connection, json);
      }
    };
  }

  private static double alone(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      return rate(run, arena.catbird()::enqueue);
    }
  }

  /** Jobs a second that {@code enqueue} stores, from several threads. */
  static double rate(Run run, Write enqueue) throws Exception {
    return rate(run, JOBS, enqueue);
  }

  static double rate(Run run, int jobs, Write enqueue) throws Exception {
    long start = run.startClock();
    writeInParallel(jobs, enqueue);
    long end = System.nanoTime();
    run.requireStored(jobs);
    return Run.perSecond(jobs, start, end);
  }

  /** Timed until the last job is settled, so that workers gain nothing by falling behind. */
  private static double withWorkers(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      run.driver().startWorkers(JOBS);
      long start = run.startClock();
      writeInParallel(JOBS, arena.catbird()::enqueue);
      return Run.perSecond(JOBS, start, run.awaitSettled());
    }
  }

  private static void writeInParallel(int writes, Write write) throws Exception {
    AtomicInteger next = new AtomicInteger();
    Callable<Void> writer =
        () -> {
          for (int n = next.getAndIncrement(); n < writes; n = next.getAndIncrement()) {
            write.commit(Payload.of(n, 0, Payload.SMALL_TEXT));
          }
          return null;
        };
    SideBySide.call(Collections.nCopies(THREADS, writer));
  }
}
