package dev.catbird.spring;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isCurrentTransactionReadOnly;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;

import dev.catbird.CurrentTransaction;
import dev.catbird.spring.TransactionWatch.Watched;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/**
 * Finds the transaction that Spring has open on Catbird's data source. Managers for JDBC and for
 * JPA both bind its connection to the thread.
 *
 * @param allowForeign whether a call inside some other transaction may commit by itself
 */
record SpringTransaction(List<DataSource> layers, boolean allowForeign)
    implements CurrentTransaction {

  @Override
  public Optional<Connection> connection() {
    for (DataSource layer : layers) {
      if (getResource(layer) instanceof ConnectionHolder holder && isOpen(layer, holder)) {
        return Optional.of(holder.getConnection());
      }
    }
    if (!allowForeign && isAnyWritingTransactionOpen()) {
      throw new IllegalStateException(
          "The current transaction is not on Catbird's DataSource, so this call cannot be part of"
              + " it. Use that DataSource's transaction manager, or make the call after the commit"
              + " or under Propagation.NOT_SUPPORTED. To have such calls commit by themselves, set"
              + " catbird.allow-foreign-transactions=true.");
    }
    return Optional.empty();
  }

  private static boolean isOpen(DataSource layer, ConnectionHolder holder) {
    Watched owner = TransactionWatch.ownerOf(holder);
    if (owner != null) {
      return !owner.hasEnded();
    }
    // The manager is no bean, or there is none: JdbcTemplate binds a connection too, as JPA never
    // does, as one that is synchronized.
    boolean completing = isActualTransactionActive() && !isSynchronizationActive();
    if (completing || (holder.isSynchronizedWithTransaction() && !new Probe(layer).isActive())) {
      return false;
    }
    LateCommit.guard(holder.getConnection());
    return true;
  }

  private static boolean isAnyWritingTransactionOpen() {
    Watched innermost = TransactionWatch.innermost();
    return isActualTransactionActive()
        && isSynchronizationActive()
        && !isCurrentTransactionReadOnly()
        && (innermost == null || !innermost.hasEnded());
  }

  /** Only a manager may ask a holder whether its connection is in a transaction. */
  private static final class Probe extends DataSourceTransactionManager {
    Probe(DataSource dataSource) {
      super(dataSource);
    }

    boolean isActive() {
      return isExistingTransaction(doGetTransaction());
    }
  }
}
