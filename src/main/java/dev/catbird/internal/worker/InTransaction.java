package dev.catbird.internal.worker;

import dev.catbird.error.DatabaseException;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.HandlerTransaction;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.TransactionalJobHandler;

/** Runs a transactional handler, and commits its writes with the job's completion. */
public record InTransaction<T>(Database database, TransactionalJobHandler<T> handler)
    implements JobHandler<T> {

  @Override
  public void handle(Job<T> job) throws Exception {
    Attempt<T> attempt = (Attempt<T>) job;
    try (HandlerTransaction tx = begin(attempt)) {
      attempt.onAbandon(tx::abort);
      attempt.requireRunning();
      attempt.readThrough(tx.sessions());
      handler.handle(job, tx.connection());
      // On a virtual thread, an interrupt that the handler left would close the socket.
      Thread.interrupted();
      if (attempt.endedWith() == null) {
        attempt.completeAndCommit(tx);
      }
    } finally {
      attempt.readThrough(null);
    }
  }

  private HandlerTransaction begin(Attempt<T> attempt) {
    attempt.beginWait();
    try {
      return new HandlerTransaction(database, attempt.worker().queue().claimDuration());
    } catch (DatabaseException e) {
      // An exhausted pool is not the job's fault, and uses none of its attempts.
      attempt.stop(Outcome.of(attempt, Kind.RELEASE));
      attempt.worker().report(e);
      throw e;
    } finally {
      attempt.endWait(System.nanoTime());
    }
  }
}
