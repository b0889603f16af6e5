package dev.catbird.internal.worker;

import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.HandlerTransaction;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.Job;
import dev.catbird.job.TransactionRunner;
import dev.catbird.job.TransactionalBatchHandler;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** Runs a transactional batch handler, with Catbird in the part of the framework. */
public record BatchInTransaction<T>(Database database, TransactionalBatchHandler<T> handler)
    implements BatchHandler<T> {

  @Override
  public void handle(List<Job<T>> jobs) throws Exception {
    AtomicReference<HandlerTransaction> begun = new AtomicReference<>();
    Duration patience = ((Attempt<T>) jobs.get(0)).worker().queue().claimDuration();
    TransactionRunner runner =
        work -> {
          try (HandlerTransaction tx = new HandlerTransaction(database, patience)) {
            begun.set(tx);
            work.run(tx.connection());
            tx.commit();
          }
        };
    new InFrameworkTransaction<T>(
            database, runner, batch -> call(batch, Objects.requireNonNull(begun.get())))
        .handle(jobs);
  }

  private void call(List<Job<T>> jobs, HandlerTransaction tx) throws Exception {
    // Unlike a framework's, this connection can go back to the pool while its handler is stuck.
    jobs.forEach(job -> ((Attempt<T>) job).onAbandon(tx::abort));
    handler.handle(jobs, tx.connection());
  }
}
