package dev.catbird.internal.worker;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.ClaimedMessage;
import dev.catbird.internal.store.Claims;
import dev.catbird.internal.store.Claims.Allowance;
import dev.catbird.internal.store.Claims.Claimant;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Database.Unfinished;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.LimitedClaims;
import dev.catbird.internal.store.LimitedClaims.Claimed;
import dev.catbird.internal.store.LostClaims;
import dev.catbird.internal.store.Place;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.worker.Lanes.Lane;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Claims one queue's jobs, as its lanes suggest and its capacity allows. */
final class ClaimLoop {
  private static final long LOOK_AGAIN = MILLISECONDS.toNanos(100);
  private static final long PACE_PER_JOB = MICROSECONDS.toNanos(250);
  private static final long SLOWEST_PACE = MILLISECONDS.toNanos(10);

  /** From this size on, finishing a claim is worth a thread. */
  private static final int LARGE = 500;

  /** A claim that was sent and never answered. */
  private record Doubt(Lease lease, long token) {}

  /** {@code finish} is null if the claim has committed. */
  private record Sent(Claimed claimed, long token, @Nullable Supplier<List<ClaimedJob>> finish) {}

  private final QueueWorker worker;
  private final ClaimCommits commits;
  private final Shared shared;
  private final Database database;
  private final Loop loop;

  private final Lanes lanes = new Lanes();
  private final List<Doubt> doubts = new CopyOnWriteArrayList<>();
  private final AtomicReference<Place> suspect = new AtomicReference<>();
  private long nextUndo = System.nanoTime();
  private volatile boolean surveyed;
  private long gathering;
  private boolean inBacklog;
  private volatile boolean limited;
  private volatile boolean waitsForSlot;
  private volatile long deniedUntil = nextUndo;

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
    lanes.offer(hint.from(), System.nanoTime(), MICROSECONDS.toNanos(hint.waitMicros()));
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

  /** Whether the loop has ended, with no claim whose fate it does not know. */
  boolean isSettled() {
    return loop.hasEnded() && !hasDoubts();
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
    return surveyed && !limited && !hasDoubts() && lanes.isQuiet(System.nanoTime());
  }

  /** Undoes a claim whose fate is not known. */
  void doubt(Lease lease, long token) {
    lease.raiseEpoch();
    doubts.add(new Doubt(lease, token));
    loop.wake();
  }

  private boolean hasDoubts() {
    return !doubts.isEmpty();
  }

  private long step() {
    // A new job's hint points past the backlog that the first survey has yet to find.
    if (!surveyed) {
      return Step.UNTIL_WOKEN;
    }
    undoDoubts();

    long wait = lanes.nanosUntilNext(System.nanoTime());
    long denied = deniedUntil - System.nanoTime();
    if (limited && denied > 0) {
      return denied;
    }
    if (wait > 0 && suspect.get() == null) {
      return hasDoubts() ? Math.min(wait, LOOK_AGAIN) : wait;
    }
    long rest = shared.claimTurns().inTurn(this::claimIfRoom);
    loop.pause(gathering);
    return rest;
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
    Sent sent;
    try {
      List<Place> from = taken.stream().map(Lane::from).toList();
      sent = send(lease, worker.typeNames(), from, limits, inBacklog);
    } catch (RuntimeException | Error e) {
      lanes.restore(taken);
      throw e;
    }
    List<ClaimedJob> jobs = sent.claimed().jobs();
    if (sent.finish() == null) {
      commits.committed(jobs, lease);
    } else {
      commits.finishSoon(sent.finish(), jobs, lease, sent.token());
    }
    boolean full =
        jobs.size() == sent.claimed().allowed()
            || jobs.stream().mapToLong(ClaimedJob::size).sum() >= limits.bytes();
    inBacklog = full && jobs.size() >= LARGE;
    lanes.advance(taken, jobs.stream().map(ClaimedJob::place).toList(), full, System.nanoTime());
    // Jobs that trickle in are left to gather: claiming each alone would slow their writers down.
    // Keyed jobs come no faster than their predecessors end, so a wait would gather nothing.
    if (!full && jobs.size() > 1 && !jobs.get(0).keyed()) {
      gathering = Math.min(SLOWEST_PACE, jobs.size() * PACE_PER_JOB);
    }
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
    return send(lease, types, from, limits, false).claimed();
  }

  private Sent send(
      Lease lease, Set<String> types, List<Place> from, Allowance limits, boolean leaveOpen) {
    long token = Claims.newToken();
    AtomicBoolean sent = new AtomicBoolean();
    BiFunction<Session, Allowance, List<ClaimedJob>> claim =
        (session, allowance) -> {
          sent.set(true);
          return Claims.claim(session, claimant(lease, types), token, from, allowance);
        };
    Claimed claimed = new Claimed(List.of(), 0, 0);
    Supplier<List<ClaimedJob>> finish = null;
    try {
      waitsForSlot = limited;
      if (limited) {
        claimed =
            database.atomically(
                session ->
                    LimitedClaims.claim(
                        session,
                        worker.queue().name(),
                        limits,
                        allowed -> claim.apply(session, allowed)));
      } else if (leaveOpen) {
        Unfinished<List<ClaimedJob>> open =
            database.begin(
                session -> {
                  sent.set(true);
                  return Claims.claimBare(session, claimant(lease, types), token, from, limits);
                },
                ClaimedMessage::fetch);
        claimed = new Claimed(open.soFar(), limits.jobs(), 0);
        finish = open.finish();
      } else {
        claimed =
            new Claimed(database.run(session -> claim.apply(session, limits)), limits.jobs(), 0);
      }
    } catch (RuntimeException | Error e) {
      if (sent.get()) {
        doubt(lease, token);
      }
      throw e;
    } finally {
      worker.capacity().claimed(claimed.jobs());
    }
    // Not longer than this, so that a raised limit is noticed; and not at all if a slot was freed.
    long wait = waitsForSlot ? Math.min(LOOK_AGAIN, MICROSECONDS.toNanos(claimed.waitMicros())) : 0;
    deniedUntil = System.nanoTime() + wait;
    return new Sent(claimed, token, finish);
  }

  private void undoDoubts() {
    if (doubts.isEmpty() || System.nanoTime() - nextUndo < 0) {
      return;
    }
    for (Doubt doubt : doubts) {
      shared
          .upkeepDatabase()
          .perform(
              session -> {
                LostClaims.Freed freed =
                    LostClaims.undo(
                        session, claimant(doubt.lease(), worker.typeNames()), doubt.token());
                if (freed.all()) {
                  doubts.remove(doubt);
                }
                shared.installation().wakeups().announce(session, freed.hints());
              });
    }
    nextUndo = System.nanoTime() + (hasDoubts() ? 10 * LOOK_AGAIN : 0);
  }

  Claimant claimant(Lease lease, Set<String> types) {
    return new Claimant(lease.workerId(), lease.epoch(), worker.queue().name(), types);
  }
}
