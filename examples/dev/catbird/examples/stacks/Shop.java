package dev.catbird.examples.stacks;

import dev.catbird.Catbird;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;

/** Writes a row to the table {@code orders} and enqueues its invoice: both, or neither. */
public interface Shop extends AutoCloseable {
  JobType<Long> INVOICE = Queue.named("billing").jobType("invoice", Long.class);

  /** Hands Catbird the transaction's connection. */
  void orderWithConnection(long id);

  /** Leaves it to Catbird to find the transaction. */
  void order(long id);

  Catbird catbird();

  @Override
  default void close() {
    catbird().close();
  }
}
