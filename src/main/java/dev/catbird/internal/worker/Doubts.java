package dev.catbird.internal.worker;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.store.LostClaims;
import dev.catbird.internal.store.Session;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A queue's claims that were sent and never answered, until they have been undone. */
final class Doubts {
  private static final long RETRY = SECONDS.toNanos(1);

  private record Doubt(Lease lease, long token) {}

  private final QueueWorker worker;
  private final Shared shared;
  private final List<Doubt> doubts = new CopyOnWriteArrayList<>();
  private long nextUndo = System.nanoTime();

  Doubts(QueueWorker worker, Shared shared) {
    this.worker = worker;
    this.shared = shared;
  }

  void add(Lease lease, long token) {
    lease.raiseEpoch();
    doubts.add(new Doubt(lease, token));
    worker.claims().loop().wake();
  }

  boolean isEmpty() {
    return doubts.isEmpty();
  }

  /** For the claim loop's thread alone. */
  void undo() {
    if (doubts.isEmpty() || System.nanoTime() - nextUndo < 0) {
      return;
    }
    for (Doubt doubt : doubts) {
      shared.upkeepDatabase().perform(session -> undo(session, doubt));
    }
    nextUndo = System.nanoTime() + (doubts.isEmpty() ? 0 : RETRY);
  }

  private void undo(Session session, Doubt doubt) {
    LostClaims.Freed freed =
        LostClaims.undo(session, worker.claimant(doubt.lease(), worker.typeNames()), doubt.token());
    if (freed.all()) {
      doubts.remove(doubt);
    }
    shared.installation().wakeups().announce(session, freed.hints());
  }
}
