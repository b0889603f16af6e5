package dev.catbird.internal.worker;

import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.lease.Leaseholder;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Heartbeats;
import dev.catbird.internal.store.Settlement.Kind;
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
  private final Capacity capacity;
  private final HandlerPool pool;
  private volatile Lease lease = new Lease(0);
  private volatile boolean stopping;
  private volatile long lastClaim = System.nanoTime();

  QueueWorker(Queue queue, Settings settings, Shared shared) {
    this.queue = queue;
    this.shared = shared;
    for (Registration<?> registration : settings.registrations()) {
      if (registration.type().queue().name().equals(queue.name())) {
        registrations.put(registration.type().name(), registration);
      }
    }
    this.claims = new ClaimLoop(this, shared, queue.claimDuration(), queue.name());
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

  ClaimLoop claims() {
    return claims;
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
    return capacity.allSettled() && claims.isSettled();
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
    release(job -> true);
    for (Attempt<?> job : pool.running()) {
      // One that completed itself holds its row's lock, was not taken over, and may yet commit.
      if (!job.completionWritten()) {
        job.stop(Outcome.of(job, Kind.INTERRUPT));
      }
    }
  }

  void accept(List<ClaimedJob> claimed, Lease under) {
    if (claimed.isEmpty()) {
      return;
    }
    long now = System.nanoTime();
    lastClaim = now;
    List<Attempt<?>> jobs = new ArrayList<>(claimed.size());
    for (ClaimedJob job : claimed) {
      Registration<?> registration = Objects.requireNonNull(registrations.get(job.type()));
      jobs.add(new Attempt<>(job, registration, this, shared.installation(), under, now));
    }
    pool.offer(jobs);
    if (stopping) {
      release(job -> true);
    }
  }

  /** Interrupts those of these jobs that run here. They keep their slots until they return. */
  void cancel(Set<Long> ids) {
    pool.remove(job -> ids.contains(job.id())).forEach(job -> finish(Outcome.of(job, Kind.CANCEL)));
    for (Attempt<?> job : pool.running()) {
      if (ids.contains(job.id())) {
        job.stop(Outcome.of(job, Kind.CANCEL));
      }
    }
  }

  /** Starts no more handlers, and gives back the jobs that wait for one. */
  void stopStarting() {
    stopping = true;
    claims.loop().stop();
    release(job -> true);
  }

  /** Gives back jobs that have waited too long, and ends attempts that have run too long. */
  void patrol(long now) {
    if (release(job -> now - job.claimedAt() > LONGEST_BUFFERED)) {
      capacity.overclaimed();
    }
    for (Attempt<?> job : pool.running()) {
      if (job.hasTimedOut(now)) {
        job.stop(shared.runner().failure(job, job.timeoutError()));
      }
      Outcome outcome = job.abandonIfStuck(now);
      if (outcome != null) {
        pool.replace(job);
        finish(outcome);
      }
    }
  }

  /** The job's outcome has been written, or can never be. */
  void settled(Attempt<?> job) {
    if (job.claim().isSuspect()) {
      shared.suspectPermit().release();
      claims.suspectAt(job.claim().place());
    }
    if (job.claim().keyed()) {
      claims.openKeys(false);
    }
    capacity.settled(job.claim());
  }

  void report(Throwable error) {
    shared.supervisor().report("handlers of " + queue.name(), error);
  }

  private void run(Attempt<?> job) {
    long started = System.nanoTime();
    // After a freeze, a buffered job may be running elsewhere before the heartbeat finds out.
    boolean stale = started - job.claimedAt() > queue.claimDuration().toNanos() / 2;
    if (stopping || stale || job.lease().isLapsed()) {
      finish(Outcome.of(job, Kind.RELEASE));
      return;
    }
    if (job.claim().cancelRequested()) {
      finish(Outcome.of(job, Kind.CANCEL));
      return;
    }
    Outcome outcome = shared.runner().run(job, started);
    capacity.measured(job.nanosTaken());
    if (outcome != null) {
      finish(outcome);
    }
  }

  private boolean release(Predicate<Attempt<?>> which) {
    List<Attempt<?>> jobs = pool.withdraw(which);
    jobs.forEach(job -> finish(Outcome.of(job, Kind.RELEASE)));
    return !jobs.isEmpty();
  }

  private void finish(Outcome outcome) {
    shared.settler().submit(outcome);
    capacity.finished();
  }
}
