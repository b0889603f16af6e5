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

  @Override
  public String id() {
    return "drain";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    String title = "drain %d jobs".formatted(JOBS);
    Race race = Race.run(arena, arena.contenders(), Unit.PER_SECOND, JOBS, Drain::rate);
    Map<String, Series> inJava = new LinkedHashMap<>(race.results());
    inJava
        .keySet()
        .retainAll(
            List.of(Row.CATBIRD, DbScheduler.CONTENDER.name(), JobRunrJobs.CONTENDER.name()));
    return List.of(
        Row.comparing(title, Unit.PER_SECOND, race.results(), TARGET, notes(race, JOBS)),
        Row.comparing(title + ", Java peers", Unit.PER_SECOND, inJava, TARGET_JAVA, List.of()));
  }

  static Row compare(Arena arena, String title, List<Contender> contenders, int jobs, double target)
      throws Exception {
    Race race = Race.run(arena, contenders, Unit.PER_SECOND, jobs, Drain::rate);
    return Row.comparing(title, Unit.PER_SECOND, race.results(), target, notes(race, jobs));
  }

  private static List<String> notes(Race race, int jobs) {
    List<String> notes = new ArrayList<>();
    race.settings()
        .forEach(
            (contender, best) -> {
              if (!best.isEmpty()) {
                notes.add(Row.note(contender, best));
              }
              if (contender.maxJobs().toDrain() < jobs) {
                notes.add(
                    "%s with only %d jobs"
                        .formatted(contender.name(), contender.maxJobs().toDrain()));
              }
            });
    return notes;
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
