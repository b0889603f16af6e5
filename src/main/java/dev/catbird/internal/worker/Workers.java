package dev.catbird.internal.worker;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Registry;
import dev.catbird.internal.lease.Leaseholder;
import dev.catbird.internal.lease.Part;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.report.Listeners;
import dev.catbird.internal.store.Cancellations;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Settlement;
import dev.catbird.internal.store.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A runtime's part in jobs: a worker for each queue, and what they have in common. */
public final class Workers implements Part {

  private final Installation installation;
  private final Settings settings;
  private final Database upkeep;
  private final Events events;
  private final Map<String, QueueWorker> workers = new LinkedHashMap<>();
  private final List<Loop> loops = new ArrayList<>();
  private final Loop cancels;
  private final Loop scout;
  private final ManualTurns turns;

  public Workers(
      Installation installation,
      Settings settings,
      Supervisor supervisor,
      Listeners listeners,
      Survey.Scope scope,
      Consumer<Hint> onHint) {
    this.installation = installation;
    this.settings = settings;
    this.upkeep = installation.database().impatient(Duration.ofSeconds(60));
    this.events = new Events(listeners, supervisor);
    JobRunner runner = new JobRunner(settings.interceptors(), events, supervisor);
    Database quick = installation.database().impatient(Duration.ofSeconds(10));
    Settler settler = new Settler(installation, supervisor, events, runner);
    ProgressWriter progress = new ProgressWriter(quick, supervisor);
    Shared shared =
        new Shared(
            installation,
            upkeep,
            supervisor,
            runner,
            settler,
            progress,
            new ClaimTurns(),
            Capacity.sharedBytes(),
            new Semaphore(1));
    settings.queues().forEach(q -> workers.put(q.name(), new QueueWorker(q, settings, shared)));
    this.cancels = supervisor.loop("cancellations", this::cancel);

    workers.values().forEach(worker -> loops.add(worker.claims().loop()));
    Scout polling = new Scout(upkeep, workers, scope, onHint);
    this.scout = supervisor.loop("scout", polling);
    this.turns = new ManualTurns(workers, shared, polling, onHint);
    loops.addAll(settler.loops());
    loops.addAll(List.of(progress.loop(), cancels, scout));
  }

  @Override
  public List<? extends Leaseholder> leaseholders() {
    return List.copyOf(workers.values());
  }

  @Override
  public List<Loop> loops() {
    return loops;
  }

  @Override
  public void declare() {
    Registry.declare(
        installation.database(),
        settings.queues(),
        settings.registrations().stream().map(Registration::type).toList());
  }

  @Override
  public void hint(Hint hint) {
    if (hint instanceof Hint.Jobs jobs && workers.containsKey(jobs.queue())) {
      workers.get(jobs.queue()).claims().hint(jobs);
    } else if (hint instanceof Hint.Keys keys && workers.containsKey(keys.queue())) {
      workers.get(keys.queue()).gate().hinted();
    } else if (hint == Hint.Other.CANCELS) {
      cancels.wake();
    } else if (hint == Hint.Other.QUEUES) {
      scout.wake();
    }
  }

  /** Whether a handler here is free to start this job the moment that it is written. */
  public boolean wouldStart(JobRow job) {
    QueueWorker worker = workers.get(job.queue());
    return worker != null
        && worker.isOpen()
        && worker.typeNames().contains(job.scope())
        && worker.capacity().isIdle();
  }

  /** Adds a plain job that {@link #wouldStart}, and starts it; or answers with null. */
  public Inserts.@Nullable Added addAndStart(JobRow job) {
    return Objects.requireNonNull(workers.get(job.queue())).direct().add(job);
  }

  public void setPaused(boolean paused) {
    workers.values().forEach(worker -> worker.setPausedHere(paused));
  }

  /** Whether no job is running or waiting to be settled. */
  public boolean holdsNothing() {
    return workers.values().stream().allMatch(worker -> worker.capacity().allSettled());
  }

  @Override
  public void patrol(long now) {
    workers.values().forEach(worker -> worker.patrol(now));
  }

  /** By hand, before the other parts' turns: tells them of their work, and ends cancelled jobs. */
  public void lookAround() {
    turns.survey();
    cancels.turnIfWoken();
  }

  @Override
  public boolean turn() {
    return turns.runNext();
  }

  @Override
  public Optional<Duration> untilDue() {
    return turns.untilDue();
  }

  @Override
  public void stopTaking() {
    workers.values().forEach(QueueWorker::stopStarting);
  }

  @Override
  public boolean isIdle() {
    return workers.values().stream().allMatch(worker -> worker.pool().running().isEmpty());
  }

  @Override
  public boolean windDown() {
    workers.values().forEach(worker -> worker.stop(job -> true, Settlement.Kind.INTERRUPT));
    return workers.values().stream()
        .allMatch(worker -> worker.claims().loop().hasEnded() && worker.capacity().allSettled());
  }

  @Override
  public void close() throws InterruptedException {
    long lastCall = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(500);
    for (QueueWorker worker : workers.values()) {
      worker.pool().close();
      worker.gate().loop().stopBy(lastCall);
    }
    events.closeBy(System.nanoTime() + TimeUnit.SECONDS.toNanos(3));
  }

  /** The scout wakes this for as long as a request stands. */
  private long cancel() {
    Set<Long> running = upkeep.run(Cancellations::sweep);
    if (!running.isEmpty()) {
      workers.values().forEach(worker -> worker.cancel(running));
    }
    return Step.UNTIL_WOKEN;
  }
}
