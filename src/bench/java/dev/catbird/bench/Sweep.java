package dev.catbird.bench;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * Looks for the input that Catbird handles worst. It changes one factor of the plain run at a time,
 * and runs each value once, so it finds large gaps and not small ones. The plain run is repeated
 * for each factor, to follow the machine's slow spells.
 */
final class Sweep implements Measure {
  private static final int JOBS = Options.scaled(100_000);
  private static final int SINGLE_JOBS = Options.scaled(20_000);
  private static final int DELAYED_JOBS = Options.scaled(3_000);
  private static final int SERIAL_JOBS = Options.scaled(2_000);
  private static final int SMALLEST = 50;
  private static final int LARGEST = 1 << 20;
  private static final int SLOW_RUN_MILLIS = Options.scaled(2_000);
  private static final int FAIL_ONE_IN = 10;
  private static final Duration DELAY = Duration.ofMillis(2);
  private static final String PLAIN = "the plain run";

  @Override
  public String id() {
    return "sweep";
  }

  @Override
  public boolean runsUnasked() {
    return false;
  }

  @Override
  public List<Row> run(Arena arena) throws Exception {
    Rounds.warmUp(PLAIN, Unit.PER_SECOND, () -> plain(arena).drain());
    Gaps gaps = new Gaps();
    payloads(arena, gaps);
    declarations(arena, gaps);
    concurrency(arena, gaps);
    failures(arena, gaps);
    sqlFunction(arena, gaps);
    oneByOne(arena, gaps);
    delay(arena, gaps);
    processes(arena, gaps);
    return gaps.worstFirst();
  }

  private static JobRates plain(Arena arena) throws Exception {
    return rates(arena, Map.of());
  }

  private static JobRates rates(Arena arena, Map<String, Integer> settings) throws Exception {
    try (Run run = arena.begin(CatbirdJobs.CONTENDER, settings)) {
      return JobRates.of(run, JOBS);
    }
  }

  private static void payloads(Arena arena, Gaps gaps) throws Exception {
    JobRates plain = plain(arena);
    for (int bytes : List.of(SMALLEST, 2 << 10, 32 << 10, LARGEST)) {
      Load load = Load.of(bytes);
      JobRates allowed =
          plain.cappedBy(BareTable.rates(arena, load.count(), load.batchSize(), load.text()));
      JobRates rates = load.rates(arena, new CatbirdJobs(), Map.of());
      gaps.add(load.toString(), rates, "the plain run or a bare table, if slower", allowed);
      if (bytes == SMALLEST || bytes == LARGEST) {
        new InterfaceSweep(arena, gaps, load).run(rates);
      }
    }
  }

  private static void declarations(Arena arena, Gaps gaps) throws Exception {
    JobRates plain = plain(arena);
    gaps.add("200 queues", rates(arena, Map.of(CatbirdJobs.QUEUES, 200)), PLAIN, plain);
    gaps.add(
        "drain with job events",
        rates(arena, Map.of(CatbirdJobs.EVENTS, 1)).drain(),
        "the plain run, and two more rows stored for each job",
        1 / (1 / plain.drain() + 2 / plain.enqueue()));
    gaps.add("500 types", rates(arena, Map.of(CatbirdJobs.TYPES, 500)), PLAIN, plain);
  }

  private static void concurrency(Arena arena, Gaps gaps) throws Exception {
    double plain = plain(arena).drain();
    for (int concurrency : List.of(1, 10, 1_000)) {
      double rate = rates(arena, Map.of(CatbirdJobs.CONCURRENCY, concurrency)).drain();
      gaps.add("drain, concurrency " + concurrency, rate, PLAIN, plain);
    }
    for (int millis : List.of(5, 100)) {
      for (int concurrency : List.of(1, 10, 1_000)) {
        double allowed = Math.min(plain, SlowHandlers.ideal(millis, concurrency));
        int turns = (int) Math.ceil(allowed * SLOW_RUN_MILLIS / 1000 / concurrency);
        gaps.add(
            "drain, handlers of %d ms, %d at once".formatted(millis, concurrency),
            SlowHandlers.rate(arena, millis, concurrency, turns * concurrency),
            "the plain run or the ideal rate, if slower",
            allowed);
      }
    }
  }

  private static void failures(Arena arena, Gaps gaps) throws Exception {
    double plain = plain(arena).drain();
    double rate = rates(arena, Map.of(CatbirdJobs.FAIL_ONE_IN, FAIL_ONE_IN)).drain();
    int failures = (JOBS + FAIL_ONE_IN - 1) / FAIL_ONE_IN;
    arena.server().schema().requireCount("cb_job_errors", failures);
    gaps.add(
        "drain, one job in %d failing once".formatted(FAIL_ONE_IN),
        rate,
        "the plain run with as many attempts",
        plain * JOBS / (JOBS + failures));
  }

  private static void sqlFunction(Arena arena, Gaps gaps) throws Exception {
    Address address = arena.server().schema().address();
    gaps.add(
        "single enqueues, by the SQL function",
        single(arena, new JavaDriver(new SqlJobs()), address, SINGLE_JOBS),
        "a bare insert",
        SingleEnqueue.bare(arena, address, SINGLE_JOBS, BareTable::insert));
  }

  /** Work in which each job waits for the commits of the one before. */
  private static void oneByOne(Arena arena, Gaps gaps) throws Exception {
    double commits = BareTable.commitsInTurn(arena, SERIAL_JOBS);
    String reference = "bare inserts on one connection, two for each job";
    gaps.add(
        "drain, one ordering key",
        Drain.rate(arena, CatbirdJobs.CONTENDER, Map.of(CatbirdJobs.KEYS, 1), SERIAL_JOBS),
        reference,
        commits / 2);
    Map<String, Integer> singly = Map.of(PullDrain.CALLERS, 1, PullDrain.BATCH_SIZE, 1);
    gaps.add(
        "pull and complete, one job at a time",
        Drain.rate(arena, CatbirdPull.CONTENDER, singly, SERIAL_JOBS),
        reference,
        commits / 2);
  }

  private static double single(Arena arena, JavaDriver driver, Address address, int jobs)
      throws Exception {
    try (Run run = arena.begin(driver, address, Map.of())) {
      return SingleEnqueue.rate(run, jobs, driver::enqueue);
    }
  }

  private static void delay(Arena arena, Gaps gaps) throws Exception {
    String input = DELAY.toMillis() + " ms of network delay";
    Address direct = arena.server().schema().address();
    try (DelayProxy near = new DelayProxy(direct, Duration.ZERO);
        DelayProxy proxy = new DelayProxy(direct, DELAY)) {
      Address far = proxy.address();
      gaps.add(
          input, through(arena, far), "the proxy with no delay", through(arena, near.address()));
      double bare = SingleEnqueue.bare(arena, far, DELAYED_JOBS, BareTable::insert);
      if (bare > SlowHandlers.ideal((int) DELAY.toMillis(), SingleEnqueue.THREADS)) {
        throw new IllegalStateException("The proxy did not delay each round trip.");
      }
      gaps.add(
          "single enqueues, " + input,
          single(arena, arena.catbird(), far, DELAYED_JOBS),
          "a bare insert with that delay",
          bare);
      gaps.add(
          "handleInTransaction, " + input,
          TransactionalDrain.handled(arena, far, DELAYED_JOBS),
          "bare transactions with that delay",
          TransactionalDrain.bare(arena, far, DELAYED_JOBS));
    }
  }

  private static JobRates through(Arena arena, Address address) throws Exception {
    try (Run run = arena.begin(arena.catbird(), address, Map.of())) {
      return JobRates.of(run, JOBS);
    }
  }

  /** The processes share this machine's cores, so more of them need only be no slower. */
  private static void processes(Arena arena, Gaps gaps) throws Exception {
    try (Fleet fleet = new Fleet(arena)) {
      for (int processes : List.of(2, 4, 8)) {
        fleet.growTo(processes, 2 * JOBS);
        double alone = Drain.rate(arena, CatbirdJobs.CONTENDER, Map.of(), 2 * JOBS);
        gaps.add(
            "drain, %d processes".formatted(processes),
            fleet.drain(2 * JOBS),
            "one process",
            alone);
      }
    }
  }
}
