package dev.catbird.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** What priorities cost a drain, and limits that are too high to hold any job back. */
final class FlowControl implements Measure {
  private static final int JOBS = Options.scaled(100_000);
  private static final int UNREACHABLE = 10_000_000;
  private static final double TARGET = 0.7;

  private record Variant(String name, String setting, int value) {}

  private static final List<Variant> VARIANTS =
      List.of(
          new Variant("ten priorities mixed", CatbirdJobs.PRIORITIES, 10),
          new Variant("a global limit too high to bind", CatbirdJobs.GLOBAL_LIMIT, UNREACHABLE),
          new Variant("a rate limit too high to bind", CatbirdJobs.RATE_LIMIT, UNREACHABLE));

  @Override
  public String id() {
    return "flow-control";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    for (Variant variant : VARIANTS) {
      trials.put(
          variant.name(), Drain.ofCatbird(arena, Map.of(variant.setting(), variant.value()), JOBS));
    }
    trials.put(Drain.PLAIN, Drain.ofCatbird(arena, Map.of(), JOBS));
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    return VARIANTS.stream().map(variant -> row(variant.name(), results)).toList();
  }

  private static Row row(String variant, Map<String, Series> results) {
    String title = "drain %d jobs with %s".formatted(JOBS, variant);
    return Row.against(title, Unit.PER_SECOND, results, variant, Drain.PLAIN, TARGET, List.of());
  }
}
