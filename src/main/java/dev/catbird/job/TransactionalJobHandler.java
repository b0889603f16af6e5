package dev.catbird.job;

import java.sql.Connection;

/** Does a job's work in a transaction that commits with the job's completion, or not at all. */
@FunctionalInterface
public interface TransactionalJobHandler<T> {
  /**
   * Handles one attempt.
   *
   * @param tx a pooled connection at the pool's isolation level. Catbird ends the transaction:
   *     {@code commit()} and {@code rollback()} throw, and {@code close()} does nothing. Savepoints
   *     work.
   */
  void handle(Job<T> job, Connection tx) throws Exception;
}
