package dev.catbird.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** The drain with one thing changed. All that are chosen share their rounds and the plain drain. */
interface DrainVariant extends Measure {
  /** How it differs, to follow "drain so many jobs". */
  String title();

  double target();

  double rate(Arena arena) throws Exception;

  /** Builds what lasts through all rounds. */
  default void prepare(Arena arena) throws Exception {}

  default void finish() throws Exception {}

  @Override
  default List<Row> run(Arena arena) throws Exception {
    return runTogether(arena, List.of(this)).get(0);
  }

  /** Only the reference is warmed up, so a cold first round can only count against a variant. */
  static List<List<Row>> runTogether(Arena arena, List<DrainVariant> variants) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(Drain.PLAIN, Drain.ofCatbird(arena, Map.of()));
    for (DrainVariant variant : variants) {
      variant.prepare(arena);
      trials.put(variant.id(), () -> new double[] {variant.rate(arena)});
    }
    trials.get(Drain.PLAIN).call();
    Map<String, Series> results = arena.rounds().run(Unit.PER_SECOND, trials);
    List<List<Row>> rows = new ArrayList<>();
    for (DrainVariant variant : variants) {
      variant.finish();
      String title = "drain %d jobs %s".formatted(Drain.JOBS, variant.title());
      rows.add(
          List.of(
              Row.against(
                  title,
                  Unit.PER_SECOND,
                  results,
                  variant.id(),
                  Drain.PLAIN,
                  variant.target(),
                  List.of())));
    }
    return rows;
  }
}
