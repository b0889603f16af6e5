package dev.catbird.relay;

import dev.catbird.internal.loop.Step;

/**
 * A loop's step that hears of new rows in the outbox. It only makes the relay look sooner: without
 * it, polling finds every row.
 */
interface Bell extends Step {
  /** Gives up its connection, from another thread, once its loop has been told to stop. */
  void close() throws InterruptedException;
}
