package dev.catbird.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Contenders that run jobs, each with the settings that served it best on half as many. */
record Race(Map<String, Series> results, Map<Contender, Map<String, Integer>> settings) {
  interface Trial {
    double run(Arena arena, Contender contender, Map<String, Integer> settings, int jobs)
        throws Exception;
  }

  static Race run(Arena arena, List<Contender> contenders, Unit unit, int jobs, Trial trial)
      throws Exception {
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    Map<Contender, Map<String, Integer>> chosen = new LinkedHashMap<>();
    for (Contender contender : contenders) {
      Map<String, Integer> best =
          Rounds.calibrate(
              contender.name(),
              unit,
              contender.drainSettings(),
              settings -> trial.run(arena, contender, settings, jobs / 2));
      chosen.put(contender, best);
      trials.put(contender.name(), () -> new double[] {trial.run(arena, contender, best, jobs)});
    }
    return new Race(arena.rounds().run(unit, trials), chosen);
  }
}
