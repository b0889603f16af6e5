package dev.catbird.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** What metrics and unsampled tracing cost together. Every job is stored with a trace's context. */
final class ObservedDrain implements Measure {
  private static final double TARGET = 0.85;
  private static final String OBSERVED = "observed jobs";

  @Override
  public String id() {
    return "observed";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(OBSERVED, () -> new double[] {rate(arena.server().schema())});
    trials.put(Drain.PLAIN, Drain.ofCatbird(arena, Map.of()));
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    String title = "drain %d jobs with metrics and unsampled tracing".formatted(Drain.JOBS);
    return List.of(
        Row.against(title, Unit.PER_SECOND, results, OBSERVED, Drain.PLAIN, TARGET, List.of()));
  }

  private static double rate(Schema schema) throws Exception {
    schema.empty();
    ObservedJobs library = new ObservedJobs();
    double rate;
    try (Run run = new Run(schema, CatbirdJobs.CONTENDER, new JavaDriver(library), Map.of())) {
      run.fill(Drain.JOBS, Drain.FILL_BATCH, Payload.SMALL_TEXT);
      rate = run.drain(Drain.JOBS);
    }
    String withContext = "SELECT count(headers) FROM %s.cb_messages".formatted(schema.name());
    long traced = Long.parseLong(schema.server().query(withContext));
    if (library.counted() != Drain.JOBS || traced != Drain.JOBS) {
      throw new IllegalStateException(
          "Of %d jobs, %d were counted and %d traced."
              .formatted(Drain.JOBS, library.counted(), traced));
    }
    return rate;
  }
}
