package dev.catbird.internal.runtime;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.catbird.error.CatbirdException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.lease.Heartbeat;
import dev.catbird.internal.lease.Leaseholder;
import dev.catbird.internal.lease.Part;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.loop.Trouble;
import dev.catbird.internal.report.Listeners;
import dev.catbird.internal.schedule.Ticker;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.stream.Consumers;
import dev.catbird.internal.upkeep.Retention;
import dev.catbird.internal.upkeep.Takeover;
import dev.catbird.internal.upkeep.Timekeeper;
import dev.catbird.internal.wake.Listener;
import dev.catbird.internal.wake.Wakeups;
import dev.catbird.internal.worker.Workers;
import dev.catbird.internal.workflow.Resolving;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Puts a runtime's parts together, starts them, and stops them in the right order. */
public final class Engine implements Wakeups.Subscriber {
  private static final long PATROL_INTERVAL = MILLISECONDS.toNanos(50);

  /** After the grace period: for interrupted handlers to return and outcomes to be written. */
  private static final long TIME_TO_SETTLE = SECONDS.toNanos(3);

  private final Installation installation;
  private final Supervisor supervisor;
  private final Workers workers;
  private final List<Part> parts;
  private final List<Leaseholder> leaseholders = new ArrayList<>();
  private final List<Loop> loops = new ArrayList<>();
  private final Listener listener;
  private final Heartbeat heartbeat;

  public Engine(Installation installation, Plan plan) {
    this.installation = installation;
    Listeners listeners = new Listeners(plan.listeners());
    this.supervisor = new Supervisor(listeners::error);
    this.workers =
        new Workers(installation, plan.jobs(), supervisor, listeners, plan.scope(), this::hint);

    Database database = installation.database();
    Database upkeep = database.impatient(Duration.ofSeconds(60));
    this.parts = parts(installation, plan, workers, supervisor, listeners);
    for (Part part : parts) {
      leaseholders.addAll(part.leaseholders());
      loops.addAll(part.loops());
    }

    Duration beat = Heartbeat.interval(leaseholders);
    DataSource direct = plan.directDataSource();
    Database reserved =
        (direct == null ? database : database.through(direct))
            .impatient(beat.multipliedBy(2))
            .withBareCommit();
    this.listener =
        new Listener(reserved, direct != null, installation.wakeups().sender(), this::hint);
    this.heartbeat = new Heartbeat(listener.connection(), leaseholders);
    loops.add(supervisor.loop("heartbeat", heartbeat));
    loops.add(supervisor.loop("listener", listener));
    loops.add(supervisor.loop("takeover", new Takeover(upkeep, installation.wakeups(), beat)));
    loops.add(
        supervisor.loop(
            "retention",
            new Retention(upkeep.withBareCommit(), plan.jobs().queues(), plan.streamRetention())));
    loops.add(supervisor.loop("watchdog", this::patrol).keepingJvmAlive());
  }

  /** Workers come first, so that a shutdown stops them first. */
  static List<Part> parts(
      Installation installation,
      Plan plan,
      Workers workers,
      Supervisor supervisor,
      Listeners listeners) {
    return List.of(
        workers,
        new Timekeeper(installation.database().impatient(Duration.ofSeconds(60)), supervisor),
        new Consumers(
            installation, plan.subscriptions(), plan.jobs().interceptors(), supervisor, listeners),
        new Resolving(installation, supervisor),
        new Ticker(installation, plan.schedules(), supervisor));
  }

  public void start() throws InterruptedException {
    installation.database().verify();
    boolean started = false;
    try {
      listener.connection().run(session -> true);
      PoolCheck.requireSecondConnection(installation.database());
      parts.forEach(Part::declare);
      heartbeat.register(leaseholders);
      started = true;
    } finally {
      if (!started) {
        listener.close(session -> {});
      }
    }
    installation.wakeups().subscribe(this);
    loops.forEach(Loop::start);
    parts.forEach(Part::started);
  }

  /** The loops that are failing now, by name. */
  public List<Trouble> troubles() {
    return Stream.concat(
            supervisor.troubles().stream(), installation.sequencer().troubles().stream())
        .sorted(Comparator.comparing(Trouble::part))
        .toList();
  }

  public void setPaused(boolean paused) {
    workers.setPaused(paused);
  }

  /** Says whether the runtime came to hold no job in time. */
  public boolean awaitNoJobs(Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    return awaitAll(part -> workers.holdsNothing(), () -> System.nanoTime() - deadline > 0);
  }

  public void stopTaking() {
    parts.forEach(Part::stopTaking);
  }

  /**
   * After {@link #stopTaking}: stops, and says whether every running handler finished by itself.
   *
   * @param graceOver says when handlers that are still running are to be interrupted
   */
  public boolean stop(BooleanSupplier graceOver) throws InterruptedException {
    boolean graceful = awaitAll(Part::isIdle, graceOver);
    long deadline = System.nanoTime() + TIME_TO_SETTLE;
    awaitAll(Part::windDown, () -> System.nanoTime() - deadline > 0);

    installation.wakeups().unsubscribe(this);
    loops.forEach(Loop::stop);
    long lastCall = System.nanoTime() + MILLISECONDS.toNanos(500);
    for (Loop loop : loops) {
      loop.stopBy(lastCall);
    }
    try {
      listener.close(heartbeat::retire);
    } catch (CatbirdException e) {
      // The leases lapse by themselves.
      supervisor.report("shutdown", e);
    }
    for (Part part : parts) {
      part.close();
    }
    return graceful;
  }

  private boolean awaitAll(Predicate<Part> condition, BooleanSupplier giveUp)
      throws InterruptedException {
    // Not allMatch, which would stop asking at the first part that says no.
    while (parts.stream().filter(condition).count() < parts.size()) {
      if (giveUp.getAsBoolean()) {
        return false;
      }
      Thread.sleep(2);
    }
    return true;
  }

  @Override
  public boolean wouldStart(JobRow job) {
    return workers.wouldStart(job);
  }

  @Override
  public Inserts.@Nullable Added addAndStart(JobRow job) {
    return workers.addAndStart(job);
  }

  @Override
  public void hint(Hint hint) {
    parts.forEach(part -> part.hint(hint));
  }

  private long patrol() {
    long now = System.nanoTime();
    parts.forEach(part -> part.patrol(now));
    return PATROL_INTERVAL;
  }
}
