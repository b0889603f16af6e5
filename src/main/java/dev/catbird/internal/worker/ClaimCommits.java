package dev.catbird.internal.worker;

import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.ClaimedJob;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Hands a queue's claims to its worker, in order and each after its commit. In a backlog another
 * thread fetches a claim's payloads and commits it, while the next claim is being made.
 */
final class ClaimCommits {
  private final QueueWorker worker;
  private final Supervisor supervisor;
  private final Semaphore turn = new Semaphore(1);

  ClaimCommits(QueueWorker worker, Supervisor supervisor) {
    this.worker = worker;
    this.supervisor = supervisor;
  }

  void committed(List<ClaimedJob> jobs, Lease lease) {
    turn.acquireUninterruptibly();
    turn.release();
    worker.accept(jobs, lease);
  }

  void finishSoon(Supplier<List<ClaimedJob>> finish, Lease lease) {
    turn.acquireUninterruptibly();
    Runnable work =
        () -> {
          try {
            worker.accept(finish(finish), lease);
          } finally {
            turn.release();
          }
        };
    try {
      Supervisor.daemon("claim of " + worker.queue().name(), work).start();
    } catch (OutOfMemoryError noThread) {
      work.run();
    }
  }

  private List<ClaimedJob> finish(Supplier<List<ClaimedJob>> finish) {
    try {
      return finish.get();
    } catch (RuntimeException | Error e) {
      supervisor.report("claims of " + worker.queue().name(), e);
      return List.of();
    }
  }
}
