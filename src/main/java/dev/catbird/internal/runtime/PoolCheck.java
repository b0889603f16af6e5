package dev.catbird.internal.runtime;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.DatabaseException;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Finds a pool with no connection beyond the reserved one at start, and not by a silent stall. */
final class PoolCheck {
  private static final int SECONDS = 10;

  private PoolCheck() {}

  static void requireSecondConnection(Database database) throws InterruptedException {
    // On a thread of its own, because some pools wait for ever.
    FutureTask<Boolean> borrow = new FutureTask<>(() -> database.run(session -> true));
    Supervisor.daemon("pool check", borrow).start();
    try {
      borrow.get(SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      Throwable cause = e.getCause() instanceof DatabaseException refused ? refused : e;
      throw new CatbirdException(
          "The connection pool is too small: it gave no second connection. Each runtime keeps one"
              + " for heartbeats and needs at least one more. Raise the pool's maximum size.",
          cause);
    } finally {
      borrow.cancel(true);
    }
  }
}
