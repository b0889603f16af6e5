package dev.catbird.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.function.Function;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection from the pool, which goes back as it came or not at all. */
final class Loan implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Loan.class);
  private static final int UNCHANGED = -1;

  private final Connection connection;
  private final boolean poolAutoCommit;
  private int poolTimeout;

  private Loan(Connection connection, boolean autoCommit, int timeoutMillis) throws SQLException {
    this.connection = connection;
    this.poolAutoCommit = connection.getAutoCommit();
    this.poolTimeout = timeoutMillis == 0 ? UNCHANGED : connection.getNetworkTimeout();
    if (poolTimeout != UNCHANGED) {
      connection.setNetworkTimeout(Runnable::run, timeoutMillis);
    }
    if (poolAutoCommit != autoCommit) {
      connection.setAutoCommit(autoCommit);
    }
  }

  static Loan of(Connection connection, boolean autoCommit, int timeoutMillis) throws SQLException {
    try {
      return new Loan(connection, autoCommit, timeoutMillis);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  static int timeoutMillis(Duration timeout) {
    return (int) Math.min(timeout.toMillis(), Duration.ofHours(1).toMillis());
  }

  static boolean inTransaction(Connection connection) throws SQLException {
    return connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE;
  }

  /** Ends a transaction that was begun in SQL, which the driver's {@code rollback} refuses to. */
  static void rollBack(Connection connection) throws SQLException {
    if (inTransaction(connection)) {
      try (Statement statement = connection.createStatement()) {
        statement.execute("ROLLBACK");
      }
    }
  }

  Connection connection() {
    return connection;
  }

  /** From now on waits no longer for a reply, unless the connection's limit is shorter already. */
  void limitWaits(Duration timeout) {
    try {
      int present = connection.getNetworkTimeout();
      int wanted = timeoutMillis(timeout);
      if (present == 0 || present > wanted) {
        if (poolTimeout == UNCHANGED) {
          poolTimeout = present;
        }
        connection.setNetworkTimeout(Runnable::run, wanted);
      }
    } catch (SQLException e) {
      LOG.debug("A connection is broken, and its next statement will say so", e);
    }
  }

  /** Runs work, and rolls back whatever it leaves open if it throws. */
  <T> T use(Function<Connection, T> work) {
    try {
      return work.apply(connection);
    } catch (RuntimeException | Error e) {
      rollBack();
      throw e;
    }
  }

  void rollBack() {
    try {
      rollBack(connection);
    } catch (SQLException e) {
      LOG.debug("A connection could not be rolled back", e);
      abort();
    }
  }

  /** Closes the socket, from any thread. The server rolls back, and the pool opens another. */
  void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      LOG.debug("A connection could not be aborted", e);
    }
  }

  /** Never throws: the work may have committed, and an error here would say that it had not. */
  @Override
  public void close() {
    try (connection) {
      if (connection.getAutoCommit() != poolAutoCommit) {
        connection.setAutoCommit(poolAutoCommit);
      }
      if (poolTimeout != UNCHANGED) {
        connection.setNetworkTimeout(Runnable::run, poolTimeout);
      }
    } catch (SQLException e) {
      LOG.debug("A broken connection went back to the pool", e);
    }
  }
}
