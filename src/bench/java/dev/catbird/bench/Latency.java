package dev.catbird.bench;

import dev.catbird.bench.Contender.Wakeups;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** The time from just before an enqueue call to the handler's start, on an idle queue. */
final class Latency implements Measure {
  private static final double TARGET_SAME_PROCESS = 0.5;
  private static final double TARGET_OTHER_PROCESS = 1;

  @Override
  public String id() {
    return "latency";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    List<Row> rows = new ArrayList<>();
    rows.addAll(
        rows(arena, "enqueue to start, same process", Wakeups.SAME_PROCESS, TARGET_SAME_PROCESS));
    rows.addAll(
        rows(arena, "enqueue to start, other process", Wakeups.ANY_PROCESS, TARGET_OTHER_PROCESS));
    return rows;
  }

  private static List<Row> rows(Arena arena, String title, Wakeups needed, double target)
      throws Exception {
    Progress.log("%s", title);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (Contender contender : arena.contenders()) {
      if (contender.wakeups().compareTo(needed) < 0) {
        notes.add(contender.name() + " left out, as it would wait seconds for its next poll");
        continue;
      }
      LatencyTrial trial = LatencyTrial.of(arena, contender, needed);
      Map<String, Integer> best = trial.warmUpAndCalibrate();
      if (contender.latencySettings().size() > 1) {
        notes.add(Row.note(contender, best));
      }
      trials.put(contender.name(), trial.with(best));
    }
    Map<String, Series> results = arena.rounds().run(Unit.MICROSECONDS, trials);
    return List.of(
        Row.comparing(title, Unit.MICROSECONDS, results, target, notes),
        tail(title, results, target));
  }

  /** Over all rounds together, since one has too few samples for a 99th percentile. */
  private static Row tail(String title, Map<String, Series> results, double target) {
    Map<String, Series> tails = new LinkedHashMap<>();
    results.forEach((name, series) -> tails.put(name, Series.of(series.percentile(99))));
    List<String> notes = List.of("of %d samples each".formatted(results.get(Row.CATBIRD).size()));
    return Row.comparing(title + ", 99th percentile", Unit.MICROSECONDS, tails, target, notes);
  }
}
