package dev.catbird.faultrun;

import dev.catbird.Catbird;
import dev.catbird.error.DatabaseException;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.relay.Relay;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;
import org.awaitility.core.ConditionTimeoutException;
import org.postgresql.ds.PGSimpleDataSource;

/** A server and worker processes under load, and the faults that strike them. */
final class FaultRun implements AutoCloseable {
  private static final int WORKERS = 3;

  private final Path directory;
  private final Settings settings;
  private final Cluster cluster;
  private final Recoveries recoveries;
  private final List<Worker> workers = new ArrayList<>();
  private final AtomicInteger struck = new AtomicInteger();
  private final AtomicLong retried = new AtomicLong();
  private final ScheduledExecutorService operator = Executors.newSingleThreadScheduledExecutor();

  FaultRun(Path directory, Settings settings) throws IOException, SQLException {
    this.directory = directory;
    this.settings = settings;
    this.cluster = new Cluster(directory);
    this.recoveries = new Recoveries(cluster);
  }

  /** Returns once the load is running. */
  void start() throws IOException, SQLException {
    try (Relay relay = Application.relay(primary(), new Journal(directory, 0)).build()) {
      relay.setup();
    }
    cluster.primary().execute(Checker.script("application.sql"));
    AtomicInteger numbers = new AtomicInteger();
    for (int i = 0; i < WORKERS; i++) {
      workers.add(new Worker("worker-" + i, cluster, directory, settings, numbers));
    }
    workers.forEach(Worker::awaitReady);
    operator.scheduleWithFixedDelay(this::retryFailedJobs, 1, 1, TimeUnit.SECONDS);
  }

  /** Strikes with nothing else going wrong, and waits for the recovery. */
  void strikeAlone(Fault fault, Random random, Duration spell) throws Exception {
    strike(fault, workers.get(random.nextInt(WORKERS)), spell, true);
    awaitRecovery();
  }

  /** Strikes one of the workers, in turn, and does not wait for the recovery. */
  void strike(Fault fault, int turn, Duration spell) throws Exception {
    strike(fault, workers.get(turn % WORKERS), spell, false);
  }

  /** Strikes all targets side by side, with each kind of fault once. */
  void strikeWithEveryKind() throws Exception {
    sideBySide(
        (target, lane, random) -> {
          List<Fault> faults = target.faults();
          for (int i = lane; i < faults.size(); i += lanes(target)) {
            Fault fault = faults.get(i);
            boolean silent = fault == Fault.FREEZE || fault == Fault.STALL;
            Thread.sleep(target.drawRest(random).toMillis() / 10);
            strike(fault, lane, silent ? Fault.BEYOND_A_CLAIM : Fault.drawBriefSpell(random));
          }
        });
  }

  /** Strikes all targets side by side, until the run has had its faults and its volume. */
  void strikeAtRandom() throws Exception {
    sideBySide(
        (target, lane, random) -> {
          while (struck.get() < settings.faults() || !hasItsVolume()) {
            Fault fault = target.drawFault(random);
            strike(fault, lane, Fault.drawSpell(random));
            Thread.sleep(target.drawRest(random).toMillis());
          }
        });
  }

  /** Lets the workers finish what they have. What they never finish is for the checker to name. */
  void finish() throws Exception {
    try {
      for (Worker worker : workers) {
        worker.stopProducing();
      }
      awaitRecovery();
      try (Catbird catbird = Catbird.create(primary())) {
        catbird.pauseSchedule(Application.SCHEDULE);
      }
      Patience.until(
          "nothing is left", () -> cluster.primary().holds("NOT EXISTS (SELECT FROM unfinished)"));
    } catch (ConditionTimeoutException e) {
      e.addSuppressed(new AssertionError(checker().check().objections()));
      throw e;
    }
    workers.forEach(Worker::close);
  }

  Server server() {
    return cluster.primary();
  }

  Checker checker() {
    return new Checker(cluster.primary(), directory);
  }

  List<Recoveries.Recovery> recoveries() {
    return recoveries.timed();
  }

  long retried() {
    return retried.get();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    operator.shutdownNow();
    workers.forEach(Worker::close);
    try (cluster) {
      recoveries.close();
    }
  }

  private interface Lane {
    void run(Fault.Target target, int lane, Random random) throws Exception;
  }

  private void sideBySide(Lane work) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    CompletionService<Void> lanes = new ExecutorCompletionService<>(threads);
    int count = 0;
    for (Fault.Target target : Fault.Target.values()) {
      for (int i = 0; i < lanes(target); i++, count++) {
        int lane = i;
        Random random = Settings.random(settings.seed(), target + " " + lane);
        Callable<Void> task =
            () -> {
              work.run(target, lane, random);
              return null;
            };
        lanes.submit(task);
      }
    }
    try {
      for (; count > 0; count--) {
        lanes.take().get();
      }
    } finally {
      threads.shutdownNow();
      threads.awaitTermination(1, TimeUnit.MINUTES);
    }
  }

  private void strike(Fault fault, Worker worker, Duration spell, boolean alone) throws Exception {
    fault.strike(cluster, worker, spell);
    recoveries.faultEnded(fault, alone);
    if (struck.incrementAndGet() % 100 == 0) {
      System.out.println(struck + " faults");
    }
    if (fault == Fault.KILL) {
      worker.awaitReady();
    }
  }

  private void awaitRecovery() {
    Patience.until("the work that faults held up is done", recoveries::areComplete);
  }

  private boolean hasItsVolume() {
    try {
      return cluster.primary().holds("SELECT sum(size) >= ? FROM sent", settings.volume());
    } catch (SQLException | IllegalStateException serverIsAway) {
      return false;
    }
  }

  /** As an operator would: a job fails once three processes have lost it, which happens here. */
  private void retryFailedJobs() {
    try (Catbird catbird = Catbird.create(primary())) {
      retried.addAndGet(catbird.jobs(JobFilter.all().withState(JobState.FAILED)).retry());
    } catch (DatabaseException serverIsAway) {
      // The next turn finds them.
    }
  }

  private DataSource primary() {
    PGSimpleDataSource dataSource = new PGSimpleDataSource();
    dataSource.setUrl(Server.jdbcUrl(cluster.primary().address().getPort()));
    return dataSource;
  }

  private static int lanes(Fault.Target target) {
    return target == Fault.Target.WORKER ? WORKERS : 1;
  }
}
