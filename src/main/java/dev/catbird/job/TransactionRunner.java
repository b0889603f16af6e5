package dev.catbird.job;

import java.sql.Connection;

/**
 * Has a framework begin and end the transaction that a handler or consumer runs in, so that what it
 * writes through that framework commits with its completion.
 */
@FunctionalInterface
public interface TransactionRunner {
  /**
   * Begins a transaction in Catbird's database, and calls {@code work} once, on this thread. It
   * must commit if that returns, and otherwise roll back and throw. It must not retry: a second
   * call of {@code work} is refused.
   */
  void run(Work work) throws Exception;

  /** The handler, followed by its completion. */
  @FunctionalInterface
  interface Work {
    void run(Connection tx) throws Exception;
  }
}
