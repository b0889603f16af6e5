package dev.catbird.internal.store;

import dev.catbird.error.CatbirdException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one connection that a runtime keeps, so that heartbeats go on while handlers hold the rest of
 * the pool. The listener shares it, and so each heartbeat also finds a listener that died silently.
 */
public final class ReservedConnection {
  private final Database database;
  private final Consumer<Session> onOpen;

  // Fair, or the listener would take it straight back after each wait.
  private final ReentrantLock lock = new ReentrantLock(true);
  private volatile @Nullable Loan loan;
  private volatile boolean closed;

  public ReservedConnection(Database database, Consumer<Session> onOpen) {
    this.database = database;
    this.onOpen = onOpen;
  }

  /** Runs work on the connection. After any failure the next call gets a new one. */
  public <T> T run(Function<Session, T> work) {
    lock.lock();
    try {
      if (closed) {
        throw new CatbirdException("The runtime has been shut down.");
      }
      return database.run(open(), work);
    } catch (RuntimeException | Error e) {
      giveBack(true);
      throw e;
    } finally {
      lock.unlock();
    }
  }

  /** Returns the connection to the pool after {@code cleanUp}, or discards it if that fails. */
  public void close(Consumer<Session> cleanUp) throws InterruptedException {
    closed = true;
    if (!lock.tryLock(2, TimeUnit.SECONDS)) {
      // Whoever is stuck on it fails now, and gives it back.
      Loan stuck = loan;
      if (stuck != null) {
        stuck.abort();
      }
      return;
    }
    boolean clean = false;
    try {
      Loan held = loan;
      clean = held != null && accept(held, cleanUp);
    } finally {
      giveBack(!clean);
      lock.unlock();
    }
  }

  private Loan open() {
    Loan held = loan;
    if (held == null) {
      held = database.borrow(true);
      loan = held;
      accept(held, onOpen);
    }
    return held;
  }

  private boolean accept(Loan held, Consumer<Session> work) {
    return database.run(held, Sessions.withoutResult(work));
  }

  private void giveBack(boolean discard) {
    Loan held = loan;
    loan = null;
    if (held != null) {
      if (discard) {
        held.abort();
      }
      held.close();
    }
  }
}
