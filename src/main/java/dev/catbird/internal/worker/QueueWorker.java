package dev.catbird.internal.worker;

import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.lease.Leaseholder;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Claims.Claimant;
import dev.catbird.internal.store.Heartbeats;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.job.Progress;
import dev.catbird.job.Queue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** One queue in one runtime: passes its jobs from the claim loop to handlers, and on to settle. */
final class QueueWorker implements Leaseholder {
  /** A claimed job that waits this long for a handler goes back, for another process to take. */
  private static final long LONGEST_BUFFERED = TimeUnit.MILLISECONDS.toNanos(250);

  private final Queue queue;
  private final Shared shared;
  private final Map<String, Registration<?>> registrations = new HashMap<>();
  private final ClaimLoop claims;
  private final Doubts doubts;
  private final DirectStart direct;
  private final Gate gate;
  private final Capacity capacity;
  private final HandlerPool pool;
  private volatile Lease lease = new Lease(0);
  private volatile boolean stopping;
  private volatile boolean pausedHere;
  private volatile boolean pausedEverywhere;
  private volatile int jobsPerTask;
  private volatile long lastClaim = System.nanoTime();

  QueueWorker(Queue queue, Settings settings, Shared shared) {
    this.queue = queue;
    this.shared = shared;
    for (Registration<?> registration : settings.registrations()) {
      if (registration.type().queue().name().equals(queue.name())) {
        registrations.put(registration.type().name(), registration);
        registration
            .type()
            .formerNames()
            .forEach(former -> registrations.put(former, registration));
      }
    }
    this.jobsPerTask =
        registrations.values().stream().mapToInt(Registration::batchSize).min().orElse(1);
    this.claims = new ClaimLoop(this, shared, queue.claimDuration(), queue.name());
    this.doubts = new Doubts(this, shared);
    this.direct = new DirectStart(this, shared.installation().database());
    this.gate = new Gate(queue.name(), shared);
    this.capacity = new Capacity(shared.freeBytes(), claims.loop()::wake);
    AtomicInteger threads = new AtomicInteger();
    ThreadFactory named =
        work -> Supervisor.daemon(queue.name() + "-" + threads.incrementAndGet(), work);
    this.pool =
        new HandlerPool(
            queue.concurrency(),
            Objects.requireNonNullElse(settings.threadFactory(), named),
            this::run,
            this::report);
  }

  Queue queue() {
    return queue;
  }

  Set<String> typeNames() {
    return registrations.keySet();
  }

  Registration<?> registration(String typeName) {
    return Objects.requireNonNull(registrations.get(typeName));
  }

  ClaimLoop claims() {
    return claims;
  }

  Claimant claimant(Lease under, Set<String> types) {
    return new Claimant(under.workerId(), under.epoch(), queue.name(), types);
  }

  Doubts doubts() {
    return doubts;
  }

  DirectStart direct() {
    return direct;
  }

  Gate gate() {
    return gate;
  }

  Capacity capacity() {
    return capacity;
  }

  HandlerPool pool() {
    return pool;
  }

  @Override
  public Heartbeats.Terms terms() {
    return new Heartbeats.Terms(queue.name(), queue.claimDuration());
  }

  @Override
  public boolean ownsNothing() {
    // In the order in which a claim passes through them, or one on its way could be missed.
    return claims.loop().hasEnded() && capacity.allSettled() && doubts.isEmpty();
  }

  @Override
  public String toString() {
    return queue.toString();
  }

  @Override
  public Lease lease() {
    return lease;
  }

  long lastClaim() {
    return lastClaim;
  }

  @Override
  public void leased(Lease next) {
    lease = next;
    claims.loop().wake();
  }

  /** The queue's jobs are another process's by now, so their handlers are interrupted. */
  @Override
  public void lapsed() {
    release(task -> true);
    for (Task task : pool.running()) {
      // One that completed itself holds its row's lock, was not taken over, and may yet commit.
      if (task.jobs().stream().anyMatch(job -> job.isRunning() && !job.completionWritten())) {
        task.stop(job -> Outcome.of(job, Kind.INTERRUPT));
      }
    }
  }

  /** Stops the running jobs that match. */
  void stop(Predicate<Attempt<?>> which, Kind kind) {
    for (Task task : pool.running()) {
      task.stop(job -> which.test(job) ? Outcome.of(job, kind) : null);
    }
  }

  /** How many jobs a free handler is likely to take: as many as a call of the last claimed type. */
  int jobsPerTask() {
    return jobsPerTask;
  }

  /** Whether handlers may be started. */
  boolean isOpen() {
    return !stopping && !pausedHere && !pausedEverywhere;
  }

  void setPausedHere(boolean paused) {
    pausedHere = paused;
    openOrClose();
  }

  void restrict(boolean paused, boolean limited) {
    claims.setLimited(limited);
    if (paused != pausedEverywhere) {
      pausedEverywhere = paused;
      openOrClose();
    }
  }

  void accept(List<ClaimedJob> claimed, Lease under) {
    if (claimed.isEmpty()) {
      return;
    }
    pool.offer(tasks(claimed, under));
    if (!isOpen()) {
      release(task -> true);
    }
  }

  /**
   * As {@link #accept}, on a thread of the application. A thread that was started from there would
   * keep the caller's inheritable thread-locals, class loader and priority for all later jobs.
   */
  void acceptFromCaller(ClaimedJob claimed, Lease under) {
    List<Task> tasks = tasks(List.of(claimed), under);
    if (!pool.offerToIdle(tasks)) {
      tasks.forEach(this::giveBack);
    }
  }

  /** As {@link #accept}, but calls the handlers on this thread. */
  void runHere(List<ClaimedJob> claimed) {
    tasks(claimed, lease).forEach(this::run);
  }

  private List<Task> tasks(List<ClaimedJob> claimed, Lease under) {
    long now = System.nanoTime();
    lastClaim = now;
    List<Attempt<?>> jobs = new ArrayList<>(claimed.size());
    for (ClaimedJob job : claimed) {
      jobs.add(
          new Attempt<>(job, registration(job.type()), this, shared.installation(), under, now));
    }
    jobsPerTask = jobs.get(jobs.size() - 1).registration().batchSize();
    List<Task> tasks = Task.of(jobs);
    capacity.queued(tasks.size());
    return tasks;
  }

  /** Stops those of these jobs that run here. They keep their slots until their handlers return. */
  void cancel(Set<Long> ids) {
    // They go back, and the next claim or sweep sees the request.
    pool.remove(task -> task.jobs().stream().anyMatch(job -> ids.contains(job.id())))
        .forEach(this::giveBack);
    stop(job -> ids.contains(job.id()), Kind.CANCEL);
  }

  /** Starts no more handlers, and gives back the jobs that wait for one. */
  void stopStarting() {
    stopping = true;
    claims.loop().stop();
    openOrClose();
  }

  /** Gives back jobs that have waited too long, and ends attempts that have run too long. */
  void patrol(long now) {
    direct.patrol(now);
    if (release(task -> now - task.first().claimedAt() > LONGEST_BUFFERED)) {
      capacity.overclaimed();
    }
    for (Task task : pool.running()) {
      task.stop(job -> job.ifOverdue(now, shared.runner()));
      // A batch is given up on whole: once its thread is replaced, nobody looks at it again.
      if (task.jobs().stream().anyMatch(Attempt::isUnended)
          && task.jobs().stream().allMatch(job -> !job.isUnended() || job.isStuck(now))) {
        pool.replace(task);
        task.jobs().stream()
            .map(Attempt::abandon)
            .filter(Objects::nonNull)
            .forEach(shared.settler()::submit);
        finish(task);
      }
    }
  }

  void progress(Attempt<?> job, Progress progress) {
    if (job.isRunning()) {
      shared.progress().report(job, progress);
    }
  }

  /** The job's outcome has been written, or can never be. */
  void settled(Attempt<?> job) {
    shared.progress().forget(job);
    if (job.claim.isSuspect()) {
      shared.suspectPermit().release();
      claims.suspectAt(job.claim.place());
    }
    if (job.claim.keyed()) {
      gate.changed();
    }
    claims.slotFreed();
    capacity.settled(job.claim);
  }

  void report(Throwable error) {
    shared.supervisor().report("handlers of " + queue.name(), error);
  }

  private void run(Task task) {
    long started = System.nanoTime();
    // After a freeze, a buffered job may be running elsewhere before the heartbeat finds out.
    boolean stale = started - task.first().claimedAt() > queue.claimDuration().toNanos() / 2;
    if (!isOpen() || stale || task.first().lease().isLapsed()) {
      giveBack(task);
      return;
    }
    shared.runner().run(task, started, shared.settler()::submit);
    capacity.measured(System.nanoTime() - started);
    finish(task);
  }

  private void openOrClose() {
    if (!isOpen()) {
      release(task -> true);
    }
    claims.loop().wake();
  }

  private boolean release(Predicate<Task> which) {
    List<Task> tasks = pool.withdraw(which);
    tasks.forEach(this::giveBack);
    return !tasks.isEmpty();
  }

  private void giveBack(Task task) {
    task.jobs().forEach(job -> shared.settler().submit(Outcome.of(job, Kind.RELEASE)));
    finish(task);
  }

  private void finish(Task task) {
    if (task.finish()) {
      capacity.finished();
    }
  }
}
