package dev.catbird.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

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
          new DashboardLoad());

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
      List<Row> rows = new ArrayList<>();
      for (Measure measure : measures) {
        Progress.log("== %s", measure.id());
        rows.addAll(measure.run(arena));
      }
      Map<String, String> absent = arena.absentPeers();
      System.out.printf("%s; medians over rounds: %d.%n", server.describe(), rounds);
      if (scale != 1) {
        System.out.printf("Sizes are scaled by %s, so the results prove nothing.%n", scale);
      }
      System.out.println();
      System.out.print(new Table(rows, absent).render());
    }
  }
}
