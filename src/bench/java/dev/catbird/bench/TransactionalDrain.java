package dev.catbird.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** What it costs to make a one-row transaction a job, which commits with its completion. */
final class TransactionalDrain implements Measure {
  private static final int JOBS = Options.scaled(25_000);
  private static final double TARGET = 0.75;
  private static final String HANDLED = "handleInTransaction writing one row";
  private static final String BARE = "bare transactions";

  private static final class WritingJobs extends CatbirdJobs {
    @Override
    public void startWorkers(Consumer<Payload> handler) {
      runtime()
          .queue(QUEUE.withConcurrency(SingleEnqueue.THREADS))
          .handleInTransaction(
              NO_OP,
              (job, tx) -> {
                BareTable.insert(tx, job.payload().json());
                handler.accept(job.payload());
              })
          .start();
    }
  }

  @Override
  public String id() {
    return "transactional";
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Address address = arena.server().schema().address();
    Map<String, Callable<double[]>> trials = new LinkedHashMap<>();
    trials.put(HANDLED, () -> new double[] {handled(arena, address, JOBS)});
    trials.put(BARE, () -> new double[] {bare(arena, address, JOBS)});
    Map<String, Series> results = arena.rounds().warmUpAndRun(Unit.PER_SECOND, trials);
    List<String> notes =
        List.of("both with %d transactions at once".formatted(SingleEnqueue.THREADS));
    return List.of(Row.against(HANDLED, Unit.PER_SECOND, results, HANDLED, BARE, TARGET, notes));
  }

  static double handled(Arena arena, Address address, int jobs) throws Exception {
    try (Run run = arena.begin(new JavaDriver(new WritingJobs()), address, Map.of())) {
      BareTable table = BareTable.create(arena.server().schema());
      run.fill(jobs, Drain.FILL_BATCH, Payload.SMALL_TEXT);
      double rate = run.drain(jobs);
      table.requireRows(jobs);
      return rate;
    }
  }

  static double bare(Arena arena, Address address, int rows) throws Exception {
    return SingleEnqueue.bare(
        arena,
        address,
        rows,
        (tx, json) -> {
          tx.setAutoCommit(false);
          BareTable.insert(tx, json);
          tx.commit();
        });
  }
}
