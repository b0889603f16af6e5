package dev.catbird.internal.store;

import dev.catbird.error.DatabaseException;
import dev.catbird.internal.store.Session.Frame;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transaction that a handler writes in and Catbird ends. Closing it uncommitted rolls back. */
public final class HandlerTransaction implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerTransaction.class);
  private static final Frame THEN_COMMIT = new Frame("", 0, ";\nCOMMIT");

  private final Loan loan;
  private final Database database;
  private final Duration patience;
  private final Lock ending = new ReentrantLock();
  private boolean closed;

  /**
   * @param patience how long to wait for the reply to the commit or rollback. A server that is only
   *     slow still carries it out.
   */
  public HandlerTransaction(Database database, Duration patience) {
    this.loan = database.borrow(false);
    this.database = database;
    this.patience = patience;
  }

  /** The connection as the handler gets it. */
  public Connection connection() {
    return guard(loan.connection());
  }

  /** A view through which a handler can neither end the transaction nor close the connection. */
  public static Connection guard(Connection connection) {
    return GuardedConnection.of(
        connection,
        call -> {
          throw new IllegalStateException(
              call
                  + "() is not allowed on a handler's transaction. Catbird commits it when the"
                  + " handler returns, and rolls it back when the handler throws.");
        });
  }

  /** Throws what completing a job would, if an error has aborted the transaction. */
  public static void requireNotAborted(Connection connection) {
    try {
      // A test's stand-in for a connection has no transaction to ask about.
      if (connection.isWrapperFor(PGConnection.class)) {
        Migrator.execute(connection, "SELECT");
      }
    } catch (SQLException e) {
      throw new DatabaseException(SqlErrors.describe(e), e);
    }
  }

  /** The transaction, for statements that come before its last. */
  public Sessions sessions() {
    return database.on(loan.connection());
  }

  /** Runs one statement and, unless it fails, commits in the same round trip. */
  public void commitWith(Consumer<Session> statement) {
    loan.limitWaits(patience);
    statement.accept(new Session(loan.connection(), database.schema(), THEN_COMMIT));
  }

  public void commit() {
    // After an error that the handler swallowed, a COMMIT alone would roll back without a word.
    commitWith(session -> session.execute("SELECT"));
  }

  /** Frees the transaction's locks and connection from another thread. May block on the network. */
  public void abort() {
    ending.lock();
    try {
      if (!closed) {
        cancelStatement(loan.connection());
        loan.abort();
        close();
      }
    } finally {
      ending.unlock();
    }
  }

  // A server that is busy with a statement would not notice the closed socket.
  static void cancelStatement(Connection connection) {
    try {
      connection.unwrap(PGConnection.class).cancelQuery();
    } catch (SQLException e) {
      LOG.debug("A handler's statement could not be cancelled", e);
    }
  }

  /** Waits for an abort that is under way, which must not hit the connection's next borrower. */
  @Override
  public void close() {
    ending.lock();
    try {
      if (!closed) {
        closed = true;
        loan.limitWaits(patience);
        loan.rollBack();
        loan.close();
      }
    } finally {
      ending.unlock();
    }
  }
}
