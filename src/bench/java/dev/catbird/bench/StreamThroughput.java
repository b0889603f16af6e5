package dev.catbird.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** How fast messages get from one bulk publisher to a running consumer's acknowledgement. */
final class StreamThroughput implements Measure {
  private static final int MESSAGES = Options.scaled(1_000_000);
  private static final int CALIBRATION_MESSAGES = Options.scaled(150_000);
  private static final double TARGET_FEW_TOPICS = 2;
  private static final double TARGET_TOPIC_PER_ENTITY = 1;

  private static final String BATCH_SIZE = "batchSize";
  private static final List<Integer> BATCH_SIZES = List.of(1_000, 10_000);

  private static final List<Map<String, Integer>> CATBIRD_SETTINGS =
      settings(CatbirdStream.READ_SIZE, 500, 5_000);
  private static final List<Map<String, Integer>> BASELINE_SETTINGS =
      settings(PositionColumn.PASS_SIZE, 2_000, 20_000);

  @Override
  public String id() {
    return "stream";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    arena.admit(PositionColumn.CONTENDER);
    return List.of(
        row(arena, "100 topics", 100, TARGET_FEW_TOPICS),
        row(arena, "a topic each", MESSAGES, TARGET_TOPIC_PER_ENTITY));
  }

  private static Row row(Arena arena, String kind, int topics, double target) throws Exception {
    String title = "publish to acknowledge %d messages, %s".formatted(MESSAGES, kind);
    Progress.log("%s", title);
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    List<String> notes = new ArrayList<>();
    for (Contender contender : List.of(CatbirdStream.CONTENDER, PositionColumn.CONTENDER)) {
      Map<String, Integer> best =
          Rounds.calibrate(
              contender.name(),
              Unit.PER_SECOND,
              contender.equals(CatbirdStream.CONTENDER) ? CATBIRD_SETTINGS : BASELINE_SETTINGS,
              settings -> rate(arena, contender, settings, topics, CALIBRATION_MESSAGES));
      trials.put(
          contender.name(), () -> new double[] {rate(arena, contender, best, topics, MESSAGES)});
      notes.add(Row.note(contender, best));
    }
    Map<String, Series> results = arena.rounds().run(Unit.PER_SECOND, trials);
    return Row.against(
        title,
        Unit.PER_SECOND,
        results,
        Row.CATBIRD,
        PositionColumn.CONTENDER.name(),
        target,
        notes);
  }

  /** Each of the publisher's batch sizes with each value of the contender's own setting. */
  private static List<Map<String, Integer>> settings(String name, Integer... values) {
    return BATCH_SIZES.stream()
        .flatMap(size -> Stream.of(values).map(value -> Map.of(BATCH_SIZE, size, name, value)))
        .toList();
  }

  private static double rate(
      Arena arena, Contender contender, Map<String, Integer> settings, int topics, int messages)
      throws Exception {
    try (Run run = arena.begin(contender, Settings.with(settings, Topics.COUNT, topics))) {
      return run.endToEnd(messages, settings.get(BATCH_SIZE), 1);
    }
  }
}
