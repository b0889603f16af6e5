package dev.catbird.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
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

  public FrameworkTransaction(Database database, Connection connection) {
    this.connection = connection;
    this.sessions = database.on(connection);
    if (sessions.commitsAtOnce()) {
      throw new IllegalStateException(
          "The TransactionRunner gave a connection in auto-commit mode. Have it begin a transaction.");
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
