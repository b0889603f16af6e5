package dev.catbird.bench;

import dev.catbird.bench.Contender.Wakeups;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** The time from just before an enqueue call to the handler's start, on an idle queue. */
final class Latency implements Measure {
  private static final int SAMPLES = Options.scaled(60);
  private static final int CALIBRATION_SAMPLES = Options.scaled(40);
  private static final int MIN_GAP_MILLIS = 5;
  private static final int MAX_GAP_MILLIS = 50;

  // Unmeasured jobs in quick succession: many to compile the code, and in each run a few to prepare
  // the statements on its new connections.
  private static final int WARM_UP_JOBS = Options.scaled(2_000);
  private static final int LEAD_IN_JOBS = 50;

  private static final double TARGET_SAME_PROCESS = 1;
  private static final double TARGET_OTHER_PROCESS = 1.25;

  @Override
  public String id() {
    return "latency";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    return List.of(
        row(arena, "enqueue to start, same process", Wakeups.SAME_PROCESS, TARGET_SAME_PROCESS),
        row(arena, "enqueue to start, other process", Wakeups.ANY_PROCESS, TARGET_OTHER_PROCESS));
  }

  private static Row row(Arena arena, String title, Wakeups needed, double target)
      throws Exception {
    Progress.log("%s", title);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (Contender contender : arena.contenders()) {
      if (contender.wakeups().compareTo(needed) < 0) {
        notes.add(contender.name() + " left out, as it would wait seconds for its next poll");
        continue;
      }
      Optional<Driver> sender =
          needed == Wakeups.ANY_PROCESS
              ? Optional.of(arena.launchAnother(contender))
              : Optional.empty();
      Trial trial = new Trial(arena, contender, sender);
      Map<String, Integer> best = trial.warmUpAndCalibrate();
      if (contender.latencySettings().size() > 1) {
        notes.add(Row.note(contender, best));
      }
      // Equal generators give every contender the same gaps in a round, and new ones in the next.
      Random gaps = new Random(0);
      trials.put(contender.name(), () -> trial.sample(best, LEAD_IN_JOBS, SAMPLES, gaps));
    }
    Map<String, Series> results = arena.rounds().run(Unit.MICROSECONDS, trials);
    return Row.comparing(title, Unit.MICROSECONDS, results, target, notes);
  }

  /** Without a sender, the workers' own process enqueues. */
  private record Trial(Arena arena, Contender contender, Optional<Driver> sender) {
    Map<String, Integer> warmUpAndCalibrate() throws Exception {
      List<Map<String, Integer>> choices = contender.latencySettings();
      sample(choices.get(0), WARM_UP_JOBS, 0, new Random(0));
      return Rounds.calibrate(
          contender.name(),
          Unit.MICROSECONDS,
          choices,
          settings ->
              Series.median(sample(settings, LEAD_IN_JOBS, CALIBRATION_SAMPLES, new Random(0))));
    }

    double[] sample(Map<String, Integer> settings, int leadIn, int samples, Random random)
        throws Exception {
      int[] gaps =
          IntStream.concat(
                  IntStream.generate(() -> 1).limit(leadIn),
                  random.ints(samples, MIN_GAP_MILLIS, MAX_GAP_MILLIS + 1))
              .toArray();
      try (Run workers = arena.begin(contender, settings);
          Run other = sender.isPresent() ? workers.join(sender.get()) : null) {
        workers.driver().startWorkers(gaps.length);
        arena.server().checkpoint();
        (other == null ? workers : other).driver().enqueueAtGaps(gaps, Payload.SMALL_TEXT);
        workers.awaitSettled();
        return Arrays.copyOfRange(workers.driver().latenciesMicros(), leadIn, gaps.length);
      }
    }
  }
}
