package dev.catbird.bench;

import dev.catbird.job.Storage;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** What each other storage mode gains or costs, in storing a backlog and in draining it. */
final class StorageModes implements Measure {
  private static final int JOBS = Options.scaled(100_000);

  // A mode is chosen for its own sake, and must cost the plain path little.
  private static final double TARGET = 0.9;

  private static final String MARKED =
      """
      SELECT bool_or(relpersistence = 'u') = %b AND bool_or(relkind = 'p') = %b
      FROM pg_class WHERE relnamespace = '%s'::regnamespace
      """;

  @Override
  public String id() {
    return "storage";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    Map<String, Series> enqueues = new LinkedHashMap<>();
    for (Storage mode : Storage.values()) {
      Progress.log("warm-up, %s: %s", name(mode), rates(arena, mode));
      Series enqueue = new Series();
      enqueues.put(name(mode), enqueue);
      trials.put(
          name(mode),
          () -> {
            JobRates rates = rates(arena, mode);
            enqueue.addRound(new double[] {rates.enqueue()});
            return new double[] {rates.drain()};
          });
    }
    Map<String, Series> drains = arena.rounds().run(Unit.PER_SECOND, trials);
    return Stream.concat(
            rows("drain %d jobs".formatted(JOBS), drains), rows("enqueueAll", enqueues))
        .toList();
  }

  static String name(Storage mode) {
    return mode.name().toLowerCase(Locale.ROOT) + " storage";
  }

  private static Stream<Row> rows(String title, Map<String, Series> results) {
    String logged = name(Storage.LOGGED);
    return results.keySet().stream()
        .filter(mode -> !mode.equals(logged))
        .map(
            mode ->
                Row.against(
                    title + ", " + mode,
                    Unit.PER_SECOND,
                    results,
                    mode,
                    logged,
                    TARGET,
                    List.of()));
  }

  private static JobRates rates(Arena arena, Storage mode) throws Exception {
    try (Run run =
        arena.begin(CatbirdJobs.CONTENDER, Map.of(CatbirdLibrary.STORAGE, mode.ordinal()))) {
      require(run.schema(), mode);
      return JobRates.of(run, JOBS);
    }
  }

  /** Asks the server's catalog, and not Catbird. */
  static void require(Schema schema, Storage mode) throws SQLException {
    String marked =
        MARKED.formatted(mode == Storage.UNLOGGED, mode == Storage.PARTITIONED, schema.name());
    if (!"t".equals(schema.server().query(marked))) {
      throw new IllegalStateException("The tables are not those of " + name(mode) + ".");
    }
  }
}
