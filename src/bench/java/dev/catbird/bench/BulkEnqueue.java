package dev.catbird.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** How fast one caller stores jobs through the bulk call, in the batches that suit each library. */
final class BulkEnqueue implements Measure {
  private static final int JOBS = Options.scaled(100_000);
  private static final List<Integer> BATCH_SIZES = List.of(1_000, 10_000);
  private static final double TARGET = 2;

  @Override
  public String id() {
    return "bulk";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (Contender contender : arena.contenders()) {
      int jobs = Math.min(JOBS, contender.maxJobs().toEnqueue());
      int best =
          Rounds.calibrate(
              contender.name(),
              Unit.PER_SECOND,
              BATCH_SIZES,
              batchSize -> rate(arena, contender, jobs, batchSize));
      trials.put(contender.name(), () -> new double[] {rate(arena, contender, jobs, best)});
      notes.add("%s with %d jobs in batches of %d".formatted(contender.name(), jobs, best));
    }
    Map<String, Series> results = arena.rounds().run(Unit.PER_SECOND, trials);
    return List.of(Row.comparing("enqueueAll", Unit.PER_SECOND, results, TARGET, notes));
  }

  private static double rate(Arena arena, Contender contender, int jobs, int batchSize)
      throws Exception {
    try (Run run = arena.begin(contender, Map.of())) {
      return run.enqueueAll(jobs, batchSize, Payload.SMALL_TEXT);
    }
  }
}
