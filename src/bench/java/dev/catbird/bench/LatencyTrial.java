package dev.catbird.bench;

import dev.catbird.bench.Contender.Wakeups;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/**
 * Times jobs that are sent one by one to idle workers.
 *
 * @param sender if empty, the workers' own process enqueues
 */
record LatencyTrial(Arena arena, Contender contender, Optional<Driver> sender) {
  private static final int SAMPLES = Options.scaled(100);
  private static final int CALIBRATION_SAMPLES = Options.scaled(40);
  private static final int MIN_GAP_MILLIS = 5;
  private static final int MAX_GAP_MILLIS = 50;

  // Unmeasured jobs in quick succession: many to compile the code, and in each run a few to prepare
  // the statements on its new connections.
  private static final int WARM_UP_JOBS = Options.scaled(2_000);
  private static final int LEAD_IN_JOBS = 50;

  static LatencyTrial of(Arena arena, Contender contender, Wakeups needed) throws Exception {
    boolean apart = needed == Wakeups.ANY_PROCESS;
    return new LatencyTrial(
        arena, contender, apart ? Optional.of(arena.launchAnother(contender)) : Optional.empty());
  }

  Callable<double[]> with(Map<String, Integer> settings) {
    // Equal generators give every contender the same gaps in a round, and new ones in the next.
    Random gaps = new Random(0);
    return () -> sample(settings, LEAD_IN_JOBS, SAMPLES, gaps);
  }

  Map<String, Integer> warmUpAndCalibrate() throws Exception {
    List<Map<String, Integer>> choices = contender.latencySettings();
    sample(choices.get(0), WARM_UP_JOBS, 0, new Random(0));
    if (choices.size() == 1) {
      return choices.get(0);
    }
    return Rounds.best(
        contender.name(),
        Unit.MICROSECONDS,
        choices,
        settings ->
            Series.median(sample(settings, LEAD_IN_JOBS, CALIBRATION_SAMPLES, new Random(0))));
  }

  private double[] sample(Map<String, Integer> settings, int leadIn, int samples, Random random)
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
