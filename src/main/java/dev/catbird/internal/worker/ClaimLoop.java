package dev.catbird.internal.worker;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Claims.Allowance;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.LimitedClaims.Claimed;
import dev.catbird.internal.store.Place;
import dev.catbird.internal.worker.Lanes.Lane;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;

/** Claims one queue's jobs, as its lanes suggest and its capacity allows. */
final class ClaimLoop {
  private static final long LOOK_AGAIN = MILLISECONDS.toNanos(100);
  private static final long PACE_PER_JOB = MICROSECONDS.toNanos(250);
  private static final long SLOWEST_PACE = MILLISECONDS.toNanos(10);
  private static final long LULL = MILLISECONDS.toNanos(1);
  private static final int MOST_PAUSES = 3;

  /** From this size on, finishing a claim is worth a thread. */
  private static final int LARGE = 500;

  private final QueueWorker worker;
  private final ClaimCommits commits;
  private final Shared shared;
  private final Database database;
  private final Loop loop;

  private final Lanes lanes = new Lanes();
  private final AtomicReference<Place> suspect = new AtomicReference<>();
  private volatile boolean surveyed;
  private volatile long lastHint;
  private long gathering;
  private boolean inBacklog;
  private volatile boolean limited;
  private volatile boolean waitsForSlot;
  private volatile long deniedUntil = System.nanoTime();

  ClaimLoop(QueueWorker worker, Shared shared, Duration claimDuration, String queue) {
    this.worker = worker;
    this.shared = shared;
    this.commits = new ClaimCommits(worker, shared.supervisor());
    // Half, so that the jobs of a claim whose reply was lost run within the claim duration.
    this.database =
        shared.installation().database().impatient(claimDuration.dividedBy(2)).withBareCommit();

    this.loop = shared.supervisor().loop("claims of " + queue, this::step);
  }

  Loop loop() {
    return loop;
  }

  void hint(Hint.Jobs hint) {
    long now = System.nanoTime();
    lastHint = now;
    lanes.offer(hint.from(), now, MICROSECONDS.toNanos(hint.waitMicros()));
    loop.wake();
  }

  /** Whether the queue has limits, under which its claims take turns with other processes'. */
  void setLimited(boolean now) {
    if (now != limited) {
      limited = now;
      loop.wake();
    }
  }

  void slotFreed() {
    if (waitsForSlot) {
      waitsForSlot = false;
      deniedUntil = System.nanoTime();
      loop.wake();
    }
  }

  /** The job at this place may be one that was lost twice. */
  void suspectAt(Place place) {
    suspect.set(place);
    loop.wake();
  }

  /** The queue's head has been looked at, and any jobs there hinted. */
  void surveyed() {
    if (!surveyed) {
      surveyed = true;
      loop.wake();
    }
  }

  /** Whether a new job would pass none that this process knows of. */
  boolean isCaughtUp() {
    return surveyed && !limited && worker.doubts().isEmpty() && lanes.isQuiet(System.nanoTime());
  }

  private long step() {
    // A new job's hint points past the backlog that the first survey has yet to find.
    if (!surveyed) {
      return Step.UNTIL_WOKEN;
    }
    worker.doubts().undo();

    long wait = lanes.nanosUntilNext(System.nanoTime());
    long denied = deniedUntil - System.nanoTime();
    if (limited && denied > 0) {
      return denied;
    }
    if (wait > 0 && suspect.get() == null) {
      return worker.doubts().isEmpty() ? wait : Math.min(wait, LOOK_AGAIN);
    }
    long rest = shared.claimTurns().inTurn(this::claimIfRoom);
    gather();
    return rest;
  }

  /** Waits longer only for a flood that goes on: callers who await their jobs soon fall silent. */
  private void gather() {
    int pauses = 0;
    do {
      loop.pause(gathering);
    } while (gathering == SLOWEST_PACE
        && ++pauses < MOST_PAUSES
        && System.nanoTime() - lastHint < LULL);
  }

  private long claimIfRoom() {
    gathering = 0;
    Lease lease = worker.lease();
    Allowance limits =
        lease.isLapsed() || !worker.isOpen()
            ? null
            : worker.capacity().reserve(worker.pool().size(), worker.jobsPerTask());
    if (limits == null) {
      return LOOK_AGAIN;
    }
    Place suspected = suspect.getAndSet(null);
    if (suspected != null) {
      claimSuspect(lease, suspected, limits);
    } else {
      claimFromLanes(lease, limits);
    }
    return 0;
  }

  private void claimFromLanes(Lease lease, Allowance limits) {
    List<Lane> taken = lanes.take(System.nanoTime());
    Claimed claimed;
    try {
      claimed = claimAndHandOver(lease, taken.stream().map(Lane::from).toList(), limits);
    } catch (RuntimeException | Error e) {
      lanes.restore(taken);
      throw e;
    }
    List<ClaimedJob> jobs = claimed.jobs();
    boolean full =
        jobs.size() == claimed.allowed()
            || jobs.stream().mapToLong(ClaimedJob::size).sum() >= limits.bytes();
    inBacklog = full && jobs.size() >= LARGE;
    lanes.advance(taken, jobs.stream().map(ClaimedJob::place).toList(), full, System.nanoTime());
    // Jobs that trickle in are left to gather: claiming each alone would slow their writers down.
    // Keyed jobs come no faster than their predecessors end, so a wait would gather nothing.
    if (!full && jobs.size() > 1 && !jobs.get(0).keyed()) {
      gathering = Math.min(SLOWEST_PACE, jobs.size() * PACE_PER_JOB);
    }
  }

  private Claimed claimAndHandOver(Lease lease, List<Place> from, Allowance limits) {
    if (inBacklog && !limited) {
      return new Claim(worker, database, lease, worker.typeNames(), from, limits)
          .overlapped(commits);
    }
    Claimed claimed = claim(lease, worker.typeNames(), from, limits);
    commits.committed(claimed.jobs(), lease);
    return claimed;
  }

  /** A process holds one suspect at a time, so that a crash is blamed on the right one. */
  private void claimSuspect(Lease lease, Place place, Allowance limits) {
    Semaphore permit = shared.suspectPermit();
    if (!permit.tryAcquire()) {
      worker.capacity().claimed(List.of());
      return;
    }
    List<ClaimedJob> jobs = List.of();
    try {
      jobs =
          claim(
                  lease,
                  worker.typeNames(),
                  List.of(place),
                  new Allowance(1, limits.atOnce(), limits.bytes(), true, false))
              .jobs();
    } finally {
      if (jobs.isEmpty() || !jobs.get(0).isSuspect()) {
        permit.release();
      }
    }
    commits.committed(jobs, lease);
  }

  Claimed claim(Lease lease, Set<String> types, List<Place> from, Allowance limits) {
    Claim claim = new Claim(worker, database, lease, types, from, limits);
    waitsForSlot = limited;
    Claimed claimed = limited ? claim.withinLimits() : claim.plain();
    // Not longer than this, so that a raised limit is noticed; and not at all if a slot was freed.
    long wait = waitsForSlot ? Math.min(LOOK_AGAIN, MICROSECONDS.toNanos(claimed.waitMicros())) : 0;
    deniedUntil = System.nanoTime() + wait;
    return claimed;
  }
}
