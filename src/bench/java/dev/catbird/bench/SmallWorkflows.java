package dev.catbird.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Workflows a second, from starting the first until the last has ended, with workers running. */
final class SmallWorkflows implements Measure {
  private static final int CHAINS = Options.scaled(10_000);
  private static final int FAN_OUTS = Options.scaled(1_000);
  private static final Shape FAN_OUT = new Shape(20);
  private static final double TARGET = 5;

  @Override
  public String id() {
    return "workflows";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    return List.of(
        row(arena, "chains of three jobs", CHAINS, Shape.CHAIN),
        row(arena, "fan-outs of %d with a join".formatted(FAN_OUT.branches()), FAN_OUTS, FAN_OUT));
  }

  private static Row row(Arena arena, String kind, int wanted, Shape shape) throws Exception {
    String title = wanted + " " + kind;
    Progress.log("%s", title);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (Contender contender : arena.present(List.of(CatbirdWorkflows.CONTENDER, Dbos.CONTENDER))) {
      int workflows = Math.min(wanted, contender.maxJobs().toDrain() / shape.jobs());
      Map<String, Integer> best =
          Rounds.calibrate(
              contender.name(),
              Unit.PER_SECOND,
              contender.drainSettings(),
              settings -> rate(arena, contender, settings, workflows, shape));
      trials.put(
          contender.name(), () -> new double[] {rate(arena, contender, best, workflows, shape)});
      if (!best.isEmpty()) {
        notes.add(Row.note(contender, best));
      }
      if (workflows < wanted) {
        notes.add("%s with only %d workflows".formatted(contender.name(), workflows));
      }
    }
    Map<String, Series> results = arena.rounds().run(Unit.PER_SECOND, trials);
    return Row.comparing(title, Unit.PER_SECOND, results, TARGET, notes);
  }

  static double rate(
      Arena arena, Contender contender, Map<String, Integer> settings, int workflows, Shape shape)
      throws Exception {
    try (Run run =
        arena.begin(contender, Settings.with(settings, Shape.BRANCHES, shape.branches()))) {
      return run.endToEnd(workflows, workflows, shape.jobs());
    }
  }
}
