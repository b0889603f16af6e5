package dev.catbird.internal.worker;

import dev.catbird.error.DatabaseException;
import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Claims;
import dev.catbird.internal.store.Claims.Claimant;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Inserts;
import dev.catbird.internal.store.JobRow;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Writes a job as already claimed when this process has nothing else to do in its queue, so that it
 * starts after one commit instead of two.
 */
final class DirectStart {
  private record Write(Lease lease, long token, long began) {}

  private final QueueWorker worker;
  private final Database database;

  /** Whoever takes the write out of here answers for its claim. */
  private final AtomicReference<Write> underWay = new AtomicReference<>();

  DirectStart(QueueWorker worker, Database database) {
    this.worker = worker;
    this.database = database;
  }

  /** Adds the job, or does nothing and answers with null. */
  Inserts.@Nullable Added add(JobRow row) {
    if (!worker.pool().hasIdleThread()
        || !worker.claims().isCaughtUp()
        || !worker.capacity().holdIfEmpty(row.size())) {
      return null;
    }
    // Asked after the hold, which a shutdown waits for.
    Lease lease = worker.lease();
    if (!worker.isOpen() || lease.isLapsed()) {
      worker.capacity().dropHold();
      return null;
    }
    Claimant claimant = worker.claimant(lease, worker.typeNames());
    Write write = new Write(lease, Claims.newToken(), System.nanoTime());
    underWay.set(write);
    try {
      ClaimedJob job = database.run(s -> Claims.addClaimed(s, claimant, write.token(), row));
      if (underWay.compareAndSet(write, null)) {
        start(job, lease);
      }
      return Inserts.Added.one(job.id(), job.place().dueAt());
    } catch (DatabaseException e) {
      // Only under a pool's stricter isolation, where an ordinary enqueue would not have failed.
      if (e.isTransactionConflict()) {
        return null;
      }
      throw e;
    } finally {
      giveUp(write);
    }
  }

  /** The caller may wait for its reply for as long as it likes, but the job must not. */
  void patrol(long now) {
    Write write = underWay.get();
    if (write != null && now - write.began() > worker.queue().claimDuration().toNanos() / 2) {
      giveUp(write);
    }
  }

  private void start(ClaimedJob job, Lease lease) {
    if (job.token() == 0) {
      worker.claims().hint(new Hint.Jobs(worker.queue().name(), job.place(), 0));
    } else {
      worker.capacity().hold(List.of(job));
      worker.acceptFromCaller(job, lease);
    }
    worker.capacity().dropHold();
  }

  private void giveUp(Write write) {
    if (underWay.compareAndSet(write, null)) {
      worker.doubts().add(write.lease(), write.token());
      worker.capacity().dropHold();
    }
  }
}
