package dev.catbird.internal.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.catbird.error.CatbirdException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.JobTypes;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.internal.upkeep.Retention;
import dev.catbird.internal.upkeep.Takeover;
import dev.catbird.internal.wake.Listener;
import dev.catbird.job.JobType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.sql.DataSource;

/** Puts a runtime's parts together, starts them, and stops them in the right order. */
public final class Engine {
  private static final long PATROL_INTERVAL = MILLISECONDS.toNanos(50);

  /** After the grace period: for interrupted handlers to return and outcomes to be written. */
  private static final long TIME_TO_SETTLE = SECONDS.toNanos(3);

  private final Installation installation;
  private final Settings settings;
  private final Events events;
  private final Supervisor supervisor;
  private final Listener listener;
  private final Heartbeat heartbeat;
  private final Map<String, QueueWorker> workers = new LinkedHashMap<>();
  private final List<Loop> loops = new ArrayList<>();
  private final Consumer<Hint> onHint = this::route;

  public Engine(Installation installation, Settings settings) {
    this.installation = installation;
    this.settings = settings;
    this.events = new Events(settings.listeners());
    this.supervisor = new Supervisor(events::error);

    Database database = installation.database();
    Database quick = database.impatient(Duration.ofSeconds(10));
    Database upkeep = database.impatient(Duration.ofSeconds(60));
    JobRunner runner = new JobRunner(settings.interceptors(), events, supervisor);
    Settler settler = new Settler(installation, quick, supervisor, events, runner);
    Shared shared =
        new Shared(
            installation,
            upkeep,
            supervisor,
            runner,
            settler,
            Capacity.sharedBytes(),
            new Semaphore(1));
    settings.queues().forEach(q -> workers.put(q.name(), new QueueWorker(q, settings, shared)));

    Duration beat = Heartbeat.interval(settings.queues());
    DataSource direct = settings.directDataSource();
    Database reserved =
        (direct == null ? database : database.through(direct)).impatient(beat.multipliedBy(2));
    this.listener = new Listener(reserved, direct != null, installation.wakeups().sender(), onHint);
    this.heartbeat = new Heartbeat(listener.connection(), workers.values(), beat);

    workers.values().forEach(worker -> loops.add(worker.claims().loop()));
    loops.add(settler.loop());
    loops.add(supervisor.loop("heartbeat", heartbeat));
    loops.add(supervisor.loop("listener", listener));
    loops.add(supervisor.loop("scout", new Scout(upkeep, workers)));
    loops.add(supervisor.loop("takeover", new Takeover(upkeep, installation.wakeups(), beat)));
    loops.add(supervisor.loop("retention", new Retention(upkeep, settings.queues())));
    loops.add(supervisor.loop("watchdog", this::patrol).keepingJvmAlive());
  }

  public void start() throws InterruptedException {
    Database database = installation.database();
    database.verify();
    boolean started = false;
    try {
      listener.connection().run(session -> true);
      PoolCheck.requireSecondConnection(database);
      List<JobType<?>> types = new ArrayList<>();
      settings.registrations().forEach(registration -> types.add(registration.type()));
      database.perform(session -> JobTypes.declare(session, types));
      heartbeat.register(workers.values());
      started = true;
    } finally {
      if (!started) {
        listener.close(session -> {});
      }
    }
    installation.wakeups().subscribe(onHint);
    loops.forEach(Loop::start);
  }

  public void stopClaiming() {
    installation.wakeups().unsubscribe(onHint);
    workers.values().forEach(QueueWorker::stopStarting);
  }

  /**
   * After {@link #stopClaiming}: stops, and says whether every running handler finished by itself.
   *
   * @param graceOver says when handlers that are still running are to be interrupted
   */
  public boolean stop(BooleanSupplier graceOver) throws InterruptedException {
    boolean graceful = awaitAll(worker -> worker.pool().running().isEmpty(), graceOver);

    long deadline = System.nanoTime() + TIME_TO_SETTLE;
    awaitAll(this::windDown, () -> System.nanoTime() - deadline > 0);
    loops.forEach(Loop::stop);
    long lastCall = System.nanoTime() + MILLISECONDS.toNanos(500);
    for (Loop loop : loops) {
      loop.stopBy(lastCall);
    }
    workers.values().forEach(worker -> worker.pool().close());
    try {
      listener.close(heartbeat::retire);
    } catch (CatbirdException e) {
      // The leases lapse by themselves.
      supervisor.report("shutdown", e);
    }
    events.closeBy(System.nanoTime() + TIME_TO_SETTLE);
    return graceful;
  }

  /** Interrupts a queue's handlers, and says whether it has let go of all of its jobs. */
  private boolean windDown(QueueWorker worker) {
    worker.pool().running().forEach(job -> job.stop(Outcome.of(job, Kind.INTERRUPT)));
    return worker.claims().loop().hasEnded() && worker.capacity().allSettled();
  }

  private boolean awaitAll(Predicate<QueueWorker> condition, BooleanSupplier giveUp)
      throws InterruptedException {
    while (workers.values().stream().filter(condition).count() < workers.size()) {
      if (giveUp.getAsBoolean()) {
        return false;
      }
      Thread.sleep(2);
    }
    return true;
  }

  private void route(Hint hint) {
    QueueWorker worker = workers.get(hint.queue());
    if (worker != null) {
      worker.claims().hint(hint);
    }
  }

  private long patrol() {
    long now = System.nanoTime();
    workers.values().forEach(worker -> worker.patrol(now));
    return PATROL_INTERVAL;
  }
}
