package dev.catbird.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Whether handlers that take a while are all kept busy. */
final class SlowHandlers implements Measure {
  private static final int JOBS = Options.scaled(150_000);
  private static final int MILLIS = 5;
  private static final int CONCURRENCY = 200;
  private static final double TARGET = 0.9;
  private static final String IDEAL = "the ideal rate";

  @Override
  public String id() {
    return "slow-handlers";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    String title = "handlers of %d ms, %d at once".formatted(MILLIS, CONCURRENCY);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(title, () -> new double[] {rate(arena, MILLIS, CONCURRENCY, JOBS)});
    trials.put(IDEAL, () -> new double[] {ideal(MILLIS, CONCURRENCY)});
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    return List.of(Row.against(title, Unit.PER_SECOND, results, title, IDEAL, TARGET, List.of()));
  }

  /** Jobs a second, if no time passed between handlers and no sleep overran. */
  static double ideal(int millis, int concurrency) {
    return concurrency * 1000.0 / millis;
  }

  static double rate(Arena arena, int millis, int concurrency, int jobs) throws Exception {
    Map<String, Integer> settings =
        Map.of(CatbirdJobs.HANDLER_MILLIS, millis, CatbirdJobs.CONCURRENCY, concurrency);
    double rate = Drain.rate(arena, CatbirdJobs.CONTENDER, settings, jobs);
    if (rate > ideal(millis, concurrency)) {
      throw new IllegalStateException("Handlers were cut short, or too many ran at once.");
    }
    return rate;
  }
}
