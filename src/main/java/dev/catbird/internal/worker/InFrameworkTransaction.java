package dev.catbird.internal.worker;

import dev.catbird.error.ClaimLostException;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.FrameworkTransaction;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.Job;
import dev.catbird.job.TransactionRunner;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a handler in a framework's transaction, and writes its jobs' completions there. */
public record InFrameworkTransaction<T>(
    Database database, TransactionRunner runner, BatchHandler<T> handler)
    implements BatchHandler<T> {

  @Override
  public void handle(List<Job<T>> jobs) throws Exception {
    List<Attempt<T>> attempts = jobs.stream().map(job -> (Attempt<T>) job).toList();
    try {
      FrameworkTransaction.run(
          database,
          work -> runOrRelease(work, attempts),
          tx -> handleAndComplete(jobs, attempts, tx));
    } catch (NoneCompleted rolledBack) {
      // Each job has the outcome that its handler gave it.
    }
  }

  private void runOrRelease(TransactionRunner.Work work, List<Attempt<T>> attempts)
      throws Exception {
    AtomicBoolean begun = new AtomicBoolean();
    attempts.forEach(Attempt::beginWait);
    try {
      runner.run(
          connection -> {
            begun.set(true);
            long now = System.nanoTime();
            attempts.forEach(attempt -> attempt.endWait(now));
            work.run(connection);
          });
    } catch (Exception e) {
      if (!begun.get()) {
        // An exhausted pool is not the jobs' fault, and uses none of their attempts.
        attempts.forEach(attempt -> attempt.stop(Outcome.of(attempt, Kind.RELEASE)));
        attempts.get(0).worker().report(e);
      }
      throw e;
    }
  }

  private void handleAndComplete(
      List<Job<T>> jobs, List<Attempt<T>> attempts, FrameworkTransaction tx) throws Exception {
    try {
      for (Attempt<T> attempt : attempts) {
        attempt.onAbandon(tx::abort);
        attempt.requireRunning();
        attempt.readThrough(tx.sessions());
      }
      handler.handle(jobs);
      // On a virtual thread, an interrupt that the handler left would close the socket.
      Thread.interrupted();
      if (attempts.stream().allMatch(attempt -> attempt.endedWith() != null)) {
        throw new NoneCompleted();
      }
      for (Attempt<T> attempt : attempts) {
        // The handler may have called complete itself, and a savepoint may have undone that since.
        if (attempt.endedWith() == null && !attempt.isCompletedIn(tx.sessions())) {
          attempt.complete(tx.sessions());
        }
      }
    } catch (ClaimLostException e) {
      // A lost or cancelled job's writes take the others' with them, which is no failure of theirs.
      if (attempts.stream().anyMatch(Attempt::wasFoundLost)) {
        attempts.stream()
            .filter(attempt -> !attempt.wasFoundLost() && attempt.endedWith() == null)
            .forEach(attempt -> attempt.stop(Outcome.of(attempt, Kind.INTERRUPT)));
      }
      throw e;
    } finally {
      attempts.forEach(attempt -> attempt.readThrough(null));
    }
  }

  /** Makes the framework roll back. */
  private static final class NoneCompleted extends RuntimeException {}
}
