package dev.catbird.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** What ordering costs: the drain's backlog, dealt out over many ordering keys. */
final class OrderedDrain implements Measure {
  private static final int KEYS = Options.scaled(10_000);
  private static final double TARGET = 0.3;
  private static final String ORDERED = "ordered jobs";

  @Override
  public String id() {
    return "ordered";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(ORDERED, Drain.ofCatbird(arena, Map.of(CatbirdJobs.KEYS, KEYS)));
    trials.put(Drain.PLAIN, Drain.ofCatbird(arena, Map.of()));
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    String title = "drain %d jobs ordered over %d keys".formatted(Drain.JOBS, KEYS);
    return List.of(
        Row.against(title, Unit.PER_SECOND, results, ORDERED, Drain.PLAIN, TARGET, List.of()));
  }
}
