package dev.catbird.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** How fast workers clear a backlog of jobs that do nothing. */
final class Drain implements Measure {
  static final String PLAIN = "the plain drain";
  static final int JOBS = Options.scaled(200_000);
  static final int FILL_BATCH = 5_000;
  private static final double TARGET = 3;
  private static final double TARGET_JAVA = 10;

  private record Results(Map<String, Series> rates, List<String> notes) {}

  @Override
  public String id() {
    return "drain";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    String title = "drain %d jobs".formatted(JOBS);
    Results results = race(arena, arena.contenders(), JOBS);
    Map<String, Series> inJava = new LinkedHashMap<>(results.rates());
    inJava
        .keySet()
        .retainAll(
            List.of(Row.CATBIRD, DbScheduler.CONTENDER.name(), JobRunrJobs.CONTENDER.name()));
    return List.of(
        Row.comparing(title, Unit.PER_SECOND, results.rates(), TARGET, results.notes()),
        Row.comparing(title + ", Java peers", Unit.PER_SECOND, inJava, TARGET_JAVA, List.of()));
  }

  static Row compare(Arena arena, String title, List<Contender> contenders, int jobs, double target)
      throws Exception {
    Results results = race(arena, contenders, jobs);
    return Row.comparing(title, Unit.PER_SECOND, results.rates(), target, results.notes());
  }

  /**
   * Each contender drains the backlog with the settings that served it best on half as many jobs.
   */
  private static Results race(Arena arena, List<Contender> contenders, int jobs) throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (Contender contender : contenders) {
      Map<String, Integer> best =
          Rounds.calibrate(
              contender.name(),
              Unit.PER_SECOND,
              contender.drainSettings(),
              settings -> rate(arena, contender, settings, jobs / 2));
      trials.put(contender.name(), () -> new double[] {rate(arena, contender, best, jobs)});
      if (!best.isEmpty()) {
        notes.add(Row.note(contender, best));
      }
      if (contender.maxJobs().toDrain() < jobs) {
        notes.add(
            "%s with only %d jobs".formatted(contender.name(), contender.maxJobs().toDrain()));
      }
    }
    return new Results(arena.rounds().run(Unit.PER_SECOND, trials), notes);
  }

  /** Catbird's drain, as a trial for another measure. */
  static Callable<double[]> ofCatbird(Arena arena, Map<String, Integer> settings) {
    return ofCatbird(arena, settings, JOBS);
  }

  static Callable<double[]> ofCatbird(Arena arena, Map<String, Integer> settings, int jobs) {
    return () -> new double[] {rate(arena, CatbirdJobs.CONTENDER, settings, jobs)};
  }

  static double rate(Arena arena, Contender contender, Map<String, Integer> settings, int wanted)
      throws Exception {
    int jobs = Math.min(wanted, contender.maxJobs().toDrain());
    try (Run run = arena.begin(contender, settings)) {
      run.fill(jobs, FILL_BATCH, Payload.SMALL_TEXT);
      return run.drain(jobs);
    }
  }
}
