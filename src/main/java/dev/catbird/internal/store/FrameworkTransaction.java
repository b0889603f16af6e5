package dev.catbird.internal.store;

import dev.catbird.job.TransactionRunner;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transaction that a handler writes in and its framework ends, after this has been closed. */
public final class FrameworkTransaction implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FrameworkTransaction.class);

  private final Connection connection;
  private final Sessions sessions;
  private final Lock ending = new ReentrantLock();
  private boolean closed;

  /** A handler, and then what records that it ran. */
  public interface Work {
    void run(FrameworkTransaction tx) throws Exception;
  }

  private FrameworkTransaction(Database database, Connection connection) {
    this.connection = connection;
    this.sessions = database.on(connection);
    if (sessions.commitsAtOnce()) {
      throw new IllegalStateException(
          "The TransactionRunner gave a connection in auto-commit mode. Have it begin a transaction.");
    }
  }

  /**
   * Has the runner run the work once. What the work threw is thrown as it is, also if the runner
   * wrapped or swallowed it: a return would pass for a success.
   */
  public static void run(Database database, TransactionRunner runner, Work work) throws Exception {
    AtomicBoolean called = new AtomicBoolean();
    AtomicReference<Throwable> thrown = new AtomicReference<>();
    try {
      runner.run(
          connection -> {
            try (FrameworkTransaction tx = new FrameworkTransaction(database, connection)) {
              if (called.getAndSet(true)) {
                throw new IllegalStateException(
                    "The TransactionRunner ran its work twice. Let it throw instead, and Catbird retries.");
              }
              work.run(tx);
            } catch (Exception | Error e) {
              thrown.compareAndSet(null, e);
              throw e;
            }
          });
    } catch (Exception e) {
      thrown.compareAndSet(null, e);
    }
    if (thrown.get() instanceof Exception e) {
      throw e;
    }
    if (thrown.get() instanceof Error e) {
      throw e;
    }
    if (!called.get()) {
      throw new IllegalStateException("The TransactionRunner returned without running its work.");
    }
  }

  public Sessions sessions() {
    return sessions;
  }

  /** Frees the locks of a handler that does not return. May block on the network. */
  public void abort() {
    ending.lock();
    try {
      if (!closed) {
        HandlerTransaction.cancelStatement(connection);
        connection.abort(Runnable::run);
      }
    } catch (SQLException e) {
      LOG.debug("A handler's connection could not be aborted", e);
    } finally {
      ending.unlock();
    }
  }

  /** Waits for an abort that is under way, which must not hit the connection's next borrower. */
  @Override
  public void close() {
    ending.lock();
    try {
      closed = true;
    } finally {
      ending.unlock();
    }
  }
}
