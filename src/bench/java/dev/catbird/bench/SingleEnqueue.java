package dev.catbird.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** What an enqueue costs beyond the cheapest durable write of the same payload. */
final class SingleEnqueue implements Measure {
  private static final int JOBS = Options.scaled(50_000);
  private static final int THREADS = 8;
  private static final double TARGET_ALONE = 0.8;
  private static final double TARGET_WITH_WORKERS = 0.6;

  private static final String BARE = "bare insert";
  private static final String ALONE = "single enqueues";
  private static final String WITH_WORKERS = "single enqueues, workers running";

  private static final String CREATE_BARE =
      "CREATE TABLE %s.bare (id bigserial PRIMARY KEY, payload json NOT NULL)";
  private static final String INSERT_BARE = "INSERT INTO bare (payload) VALUES (?::json)";
  private static final ObjectMapper JSON = new ObjectMapper();

  interface Write {
    void commit(Payload payload) throws Exception;
  }

  @Override
  public String id() {
    return "single";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(ALONE, () -> new double[] {alone(arena)});
    trials.put(BARE, () -> new double[] {bare(arena)});
    trials.put(WITH_WORKERS, () -> new double[] {withWorkers(arena)});
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    return List.of(
        row(ALONE, results, TARGET_ALONE), row(WITH_WORKERS, results, TARGET_WITH_WORKERS));
  }

  private static Row row(String trial, Map<String, Series> results, double target) {
    return Row.against(trial, Unit.PER_SECOND, results, trial, BARE, target, List.of());
  }

  private static double bare(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      arena.server().execute(CREATE_BARE.formatted(arena.server().schema().name()));
      long start = run.startClock();
      writeInParallel(
          payload -> {
            String json = JSON.writeValueAsString(payload);
            try (Connection connection = arena.catbird().pool().getConnection();
                PreparedStatement insert = connection.prepareStatement(INSERT_BARE)) {
              insert.setString(1, json);
              insert.executeUpdate();
            }
          });
      return Run.perSecond(JOBS, start, System.nanoTime());
    }
  }

  private static double alone(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      return rate(run, arena.catbird()::enqueue);
    }
  }

  /** Jobs a second that {@code enqueue} stores, from several threads. */
  static double rate(Run run, Write enqueue) throws Exception {
    long start = run.startClock();
    writeInParallel(enqueue);
    long end = System.nanoTime();
    run.requireStored(JOBS);
    return Run.perSecond(JOBS, start, end);
  }

  /** Timed until the last job is settled, so that workers gain nothing by falling behind. */
  private static double withWorkers(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      run.driver().startWorkers(JOBS);
      long start = run.startClock();
      writeInParallel(arena.catbird()::enqueue);
      return Run.perSecond(JOBS, start, run.awaitSettled());
    }
  }

  private static void writeInParallel(Write write) throws Exception {
    AtomicInteger next = new AtomicInteger();
    Callable<Void> writer =
        () -> {
          for (int n = next.getAndIncrement(); n < JOBS; n = next.getAndIncrement()) {
            write.commit(Payload.of(n, 0, Payload.SMALL_TEXT));
          }
          return null;
        };
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      for (Future<Void> done : threads.invokeAll(Collections.nCopies(THREADS, writer))) {
        done.get();
      }
    } finally {
      threads.shutdown();
    }
  }
}
