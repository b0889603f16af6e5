package dev.catbird.bench;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/** Measures Catbird and its peers on one durable server, and prints one table. */
public final class Benchmark {
  private static final List<Measure> MEASURES =
      List.of(
          new Drain(),
          new BulkEnqueue(),
          new SingleEnqueue(),
          new Latency(),
          new Memory(),
          new Idle(),
          new TransactionalDrain(),
          new SlowHandlers(),
          new OldSnapshot(),
          new WalPerJob(),
          new StorageModes(),
          new Sustained(),
          new Sweep(),
          new StreamThroughput(),
          new StreamLatency(),
          new RareTopic(),
          new OrderedDrain(),
          new WaitingReaders(),
          new SmallWorkflows(),
          new LargeFanOut(),
          new CrowdedDrain(),
          new FlowControl(),
          new PullDrain(),
          new Listing(),
          new RelayBacklog(),
          new RelayLatency(),
          new RelayMemory(),
          new ObservedDrain(),
          new WireClients(),
          new SpringEnqueue(),
          new DashboardPages(),
          new DashboardLoad(),
          new Chart());

  private static final List<Contender> PEERS =
      List.of(
          GraphileWorker.CONTENDER,
          DbScheduler.CONTENDER,
          JobRunrJobs.CONTENDER,
          Dbos.CONTENDER,
          PgBoss.CONTENDER);

  private Benchmark() {}

  public static void main(String[] args) throws Exception {
    List<Measure> measures =
        Options.select("bench.only", MEASURES, Measure::id, Measure::runsUnasked);
    List<Contender> peers = Options.select("bench.peers", PEERS, Contender::id, peer -> true);
    int rounds = Options.positive("bench.rounds");
    double scale = Options.scale();

    try (Server server = Server.start();
        Arena arena = new Arena(server, peers, new Rounds(rounds))) {
      String conditions =
          "%s; medians over rounds: %d.".formatted(server.describe(), rounds)
              + (scale == 1
                  ? ""
                  : "\nSizes are scaled by " + scale + ", so the results prove nothing.");
      List<Row> rows = new ArrayList<>();
      for (List<Measure> turn : turns(measures)) {
        Progress.log("== %s", String.join(", ", turn.stream().map(Measure::id).toList()));
        List<List<Row>> results = run(arena, turn);
        for (int i = 0; i < turn.size(); i++) {
          new Report(conditions, results.get(i)).write(turn.get(i).id());
          rows.addAll(results.get(i));
        }
      }
      System.out.printf("%s%n%n%s", conditions, new Table(rows, arena.absentPeers()).render());
    }
  }

  /** The drain's variants share a turn, and so do the measures that only count. */
  private static Collection<List<Measure>> turns(List<Measure> measures) {
    return measures.stream()
        .collect(
            Collectors.groupingBy(
                measure ->
                    measure instanceof DrainVariant
                        ? "variants"
                        : measure.onlyCounts() ? "counts" : measure.id(),
                LinkedHashMap::new,
                Collectors.toList()))
        .values();
  }

  private static List<List<Row>> run(Arena arena, List<Measure> turn) throws Exception {
    return turn.get(0) instanceof DrainVariant
        ? DrainVariant.runTogether(arena, turn.stream().map(DrainVariant.class::cast).toList())
        : SideBySide.call(
            turn.stream().<Callable<List<Row>>>map(each -> () -> each.run(arena)).toList());
  }
}
