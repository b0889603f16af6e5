package dev.catbird.bench;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** How fast callers clear a backlog when each fetches a batch, reads it and completes it. */
final class PullDrain implements Measure {
  static final String CALLERS = "callers";
  static final String BATCH_SIZE = "batchSize";
  static final List<Map<String, Integer>> SETTINGS =
      Stream.of(1, 4).map(callers -> Map.of(CALLERS, callers, BATCH_SIZE, 1_000)).toList();

  private static final int JOBS = Options.scaled(50_000);
  private static final double TARGET = 2;

  @Override
  public String id() {
    return "pull";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    List<Contender> contenders = arena.present(List.of(CatbirdPull.CONTENDER, PgBoss.CONTENDER));
    String title = "pull and complete %d jobs".formatted(JOBS);
    return List.of(Drain.compare(arena, title, contenders, JOBS, TARGET));
  }
}
