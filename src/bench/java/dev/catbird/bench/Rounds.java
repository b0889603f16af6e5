package dev.catbird.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;

/** Repeats trials in turn, so that a slow spell of the machine falls on all of them alike. */
record Rounds(int count) {
  /** After one run a compiler is still at work, and takes a core from the contender. */
  private static final long WARM_UP = MILLISECONDS.toNanos(Options.scaled(10_000));

  /** One short run is too noisy to choose a setting by. */
  private static final long TRY = MILLISECONDS.toNanos(Options.scaled(2_000));

  /** One run of a trial, with the setting in question. */
  interface Calibration<S> {
    double run(S setting) throws Exception;
  }

  /** As {@link #run}, after warming up each trial. */
  Map<String, Series> warmUpAndRun(Unit unit, Map<String, Callable<double[]>> trials)
      throws Exception {
    for (Map.Entry<String, Callable<double[]>> trial : trials.entrySet()) {
      warmUp(trial.getKey(), unit, () -> Series.median(trial.getValue().call()));
    }
    return run(unit, trials);
  }

  /** For trials that each repeat one quick query, where a round that is not counted will do. */
  Map<String, Series> primeAndRun(Unit unit, Map<String, Callable<double[]>> trials)
      throws Exception {
    for (Callable<double[]> trial : trials.values()) {
      trial.call();
    }
    return run(unit, trials);
  }

  /** Runs each trial once a round, and another of them first each time. */
  Map<String, Series> run(Unit unit, Map<String, Callable<double[]>> trials) throws Exception {
    Map<String, Series> results = new LinkedHashMap<>();
    trials.keySet().forEach(name -> results.put(name, new Series()));
    List<String> order = new ArrayList<>(trials.keySet());
    for (int round = 1; round <= count; round++) {
      for (String name : order) {
        double[] samples = trials.get(name).call();
        results.get(name).addRound(samples);
        Progress.log("round %d, %s: %s", round, name, unit.format(Series.median(samples)));
      }
      Collections.rotate(order, -1);
    }
    return results;
  }

  /** Warms up with the first setting, and then finds the best by trying each. */
  static <S> S calibrate(String name, Unit unit, List<S> settings, Calibration<S> calibration)
      throws Exception {
    warmUp(name, unit, () -> calibration.run(settings.get(0)));
    return settings.size() == 1 ? settings.get(0) : best(name, unit, settings, calibration);
  }

  static void warmUp(String name, Unit unit, Callable<Double> trial) throws Exception {
    double[] results = repeat(WARM_UP, trial);
    Progress.log(
        "warm-up, %s: %s, then %s",
        name, unit.format(results[0]), unit.format(results[results.length - 1]));
  }

  private static double[] repeat(long nanos, Callable<Double> trial) throws Exception {
    DoubleStream.Builder results = DoubleStream.builder();
    long start = System.nanoTime();
    do {
      results.add(trial.call());
    } while (System.nanoTime() - start < nanos);
    return results.build().toArray();
  }

  /** The same for a contender that is warm already. */
  static <S> S best(String name, Unit unit, List<S> settings, Calibration<S> calibration)
      throws Exception {
    Map<S, Double> results = new IdentityHashMap<>();
    for (S setting : settings) {
      results.put(setting, Series.median(repeat(TRY, () -> calibration.run(setting))));
      Progress.log("trying %s with %s: %s", name, setting, unit.format(results.get(setting)));
    }
    return Collections.min(settings, Comparator.comparing(results::get, unit.bestFirst()));
  }
}
