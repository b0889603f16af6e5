package dev.catbird.spring;

import dev.catbird.error.DatabaseException;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Commits what Catbird wrote in an after-commit callback of a transaction that {@link
 * TransactionWatch} does not know. Spring calls {@code afterCommit} only on those that registered
 * before the commit, which tells the two cases apart.
 */
final class LateCommit implements TransactionSynchronization {
  private final Connection connection;
  private boolean inTime;

  private LateCommit(Connection connection) {
    this.connection = connection;
  }

  /** Acts only where Catbird's statement is the one that opens a transaction on the server. */
  static void guard(Connection connection) {
    try {
      if (TransactionSynchronizationManager.isSynchronizationActive()
          && !connection.getAutoCommit()
          && connection.unwrap(BaseConnection.class).getTransactionState()
              == TransactionState.IDLE) {
        TransactionSynchronizationManager.registerSynchronization(new LateCommit(connection));
      }
    } catch (SQLException e) {
      throw new DatabaseException("The current transaction's connection cannot be used.", e);
    }
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void afterCommit() {
    inTime = true;
  }

  @Override
  public void afterCompletion(int status) {
    try {
      if (status == STATUS_COMMITTED && !inTime) {
        connection.commit();
      }
    } catch (SQLException e) {
      throw new DatabaseException("What Catbird wrote after the commit was not committed.", e);
    }
  }
}
