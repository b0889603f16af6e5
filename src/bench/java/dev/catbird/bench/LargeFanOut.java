package dev.catbird.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * Whether one wide fan-out takes time in proportion to its width, and what it costs for each job.
 */
final class LargeFanOut implements Measure {
  private static final int NARROW = Options.scaled(10_000);
  private static final int WIDE = NARROW * 10;

  // Ten times the jobs may take fifteen times as long.
  private static final double TARGET_OF_NARROW = 1 / 1.5;
  private static final double TARGET_OF_PLAIN = 0.5;

  private static final String OF_NARROW = "a fan-out of " + NARROW;
  private static final String OF_WIDE = "a fan-out of " + WIDE;
  private static final String PLAIN = "plain jobs, enqueued and run";

  @Override
  public String id() {
    return "fan-out";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(OF_WIDE, () -> new double[] {fanOut(arena, new Shape(WIDE))});
    trials.put(OF_NARROW, () -> new double[] {fanOut(arena, new Shape(NARROW))});
    trials.put(PLAIN, () -> new double[] {plain(arena)});
    trials.put(Drain.PLAIN, Drain.ofCatbird(arena, Map.of(), WIDE));
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);

    String title = "jobs in one fan-out of %d with a join".formatted(WIDE);
    String note =
        String.format(
            Locale.ROOT,
            "%.2f of %s, whose time leaves out enqueueing",
            Series.median(results.get(OF_WIDE).ratiosTo(results.get(Drain.PLAIN))),
            Drain.PLAIN);
    return List.of(
        Row.against(
            title, Unit.PER_SECOND, results, OF_WIDE, OF_NARROW, TARGET_OF_NARROW, List.of()),
        Row.against(
            title, Unit.PER_SECOND, results, OF_WIDE, PLAIN, TARGET_OF_PLAIN, List.of(note)));
  }

  private static double fanOut(Arena arena, Shape shape) throws Exception {
    return shape.jobs()
        * SmallWorkflows.rate(arena, CatbirdWorkflows.CONTENDER, Map.of(), 1, shape);
  }

  /**
   * A fan-out has to store its jobs before it can run them, so these are also stored in one commit.
   */
  private static double plain(Arena arena) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, Map.of())) {
      return run.endToEnd(WIDE, WIDE, 1);
    }
  }
}
