package dev.catbird.bench;

import java.io.EOFException;
import java.util.List;
import java.util.Map;

/** Whether a small heap drains a backlog that is far larger than it. Each case runs once. */
final class Memory implements Measure {
  private static final int MEBIBYTE = 1 << 20;
  private static final int HEAP_MEBIBYTES = 128;

  @Override
  public String id() {
    return "memory";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    return List.of(
        row(arena, "small jobs", Options.scaled(2_000_000), 10_000, Payload.SMALL_TEXT),
        row(arena, "jobs of 1 MiB", Options.scaled(2_000), 20, Payload.randomText(MEBIBYTE)));
  }

  private static Row row(Arena arena, String kind, int jobs, int batchSize, String text)
      throws Exception {
    String title = "drain %d %s".formatted(jobs, kind);
    Progress.log("%s", title);
    String[] jvmFlags = {"-Xmx" + HEAP_MEBIBYTES + "m", "-XX:+ExitOnOutOfMemoryError"};
    try (Run producer = arena.begin(CatbirdJobs.CONTENDER, Map.of());
        ChildProcess child = ChildProcess.java(CatbirdJobs.class, jvmFlags)) {
      producer.fill(jobs, batchSize, text);
      try (Run workers = producer.join(child.driver())) {
        return outcome(title, Unit.PER_SECOND.format(workers.drain(jobs)), true, List.of());
      } catch (EOFException e) {
        return outcome(title, "failed", false, List.of(e.getMessage()));
      }
    }
  }

  private static Row outcome(String title, String result, boolean met, List<String> notes) {
    String target = HEAP_MEBIBYTES + " MiB heap";
    return new Row(title, Map.of(Row.CATBIRD, result), "", target, Row.verdict(met), notes);
  }
}
