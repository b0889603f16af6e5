package dev.catbird.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How much write-ahead log a job makes, from its enqueue in bulk until it is settled. */
final class WalPerJob implements Measure {
  private static final int JOBS = Options.scaled(50_000);
  private static final int RETENTION_MILLIS = 500;
  private static final double TARGET = 2.0 / 3;

  @Override
  public String id() {
    return "wal";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    List<Contender> contenders =
        arena.present(List.of(CatbirdJobs.CONTENDER, GraphileWorker.CONTENDER));
    Race race = Race.run(arena, contenders, Unit.BYTES, JOBS, WalPerJob::bytes);
    List<String> notes = new ArrayList<>(List.of("without later vacuuming or retention"));
    for (Contender contender : contenders) {
      Map<String, Integer> best = race.settings().get(contender);
      notes.add(
          "%s makes %s in all, once jobs are removed and vacuumed"
              .formatted(
                  Row.note(contender, best), Unit.BYTES.format(inAll(arena, contender, best))));
    }
    return List.of(Row.comparing("WAL per job", Unit.BYTES, race.results(), TARGET, notes));
  }

  /** Catbird keeps its results, and so pays later for what the peer does on completion. */
  private static double inAll(Arena arena, Contender contender, Map<String, Integer> settings)
      throws Exception {
    boolean keeps = contender.equals(CatbirdJobs.CONTENDER);
    try (Run run =
        arena.begin(
            contender, keeps ? Map.of(CatbirdJobs.RETENTION_MILLIS, RETENTION_MILLIS) : settings)) {
      long before = arena.server().walBytes();
      run.endToEnd(JOBS, Drain.FILL_BATCH, 1);
      if (keeps) {
        arena
            .server()
            .awaitNull(
                "SELECT max(id) FROM %s.cb_job_results".formatted(run.schema().name()),
                "Retention left some jobs.");
      }
      run.schema().vacuum();
      return (double) (arena.server().walBytes() - before) / JOBS;
    }
  }

  private static double bytes(
      Arena arena, Contender contender, Map<String, Integer> settings, int jobs) throws Exception {
    try (Run run = arena.begin(contender, settings)) {
      long before = arena.server().walBytes();
      // Not a fill and a drain: the checkpoint between them would have each page logged whole.
      run.endToEnd(jobs, Drain.FILL_BATCH, 1);
      return (double) (arena.server().walBytes() - before) / jobs;
    }
  }
}
