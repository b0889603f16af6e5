package dev.catbird.spring;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows which of this thread's transactions have ended. Spring does not tell: while it runs the
 * after-commit callbacks, a transaction looks open, and no commit follows what is written in it.
 */
final class TransactionWatch implements BeanPostProcessor {
  private static final ThreadLocal<@Nullable Watched> INNERMOST = new ThreadLocal<>();
  private static final Listener LISTENER = new Listener();

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof ConfigurableTransactionManager manager
        && !manager.getTransactionExecutionListeners().contains(LISTENER)) {
      List<TransactionExecutionListener> all =
          new ArrayList<>(manager.getTransactionExecutionListeners());
      all.add(LISTENER);
      manager.setTransactionExecutionListeners(all);
    }
    return bean;
  }

  /** The transaction that bound this connection, unless its manager is no bean. */
  static @Nullable Watched ownerOf(ConnectionHolder holder) {
    Watched watched = innermost();
    while (watched != null && !watched.holders.contains(holder)) {
      watched = watched.outer;
    }
    return watched;
  }

  static @Nullable Watched innermost() {
    // A manager tells its listeners nothing of some failures.
    Watched watched = INNERMOST.get();
    while (watched != null && watched.transaction.isCompleted()) {
      watched = watched.outer;
    }
    return watched;
  }

  /** A transaction, from its beginning until its callbacks have run. */
  static final class Watched implements TransactionSynchronization {
    private final TransactionExecution transaction;
    private final @Nullable Watched outer = innermost();
    private final List<ConnectionHolder> holders = new ArrayList<>(1);
    private boolean ended;

    private Watched(TransactionExecution transaction) {
      this.transaction = transaction;
      for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
        if (resource instanceof ConnectionHolder holder && ownerOf(holder) == null) {
          holders.add(holder);
        }
      }
    }

    boolean hasEnded() {
      return ended;
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    @Override
    public void afterCommit() {
      ended = true;
    }

    @Override
    public void afterCompletion(int status) {
      ended = true;
    }
  }

  private static final class Listener implements TransactionExecutionListener {
    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      if (failure == null && transaction.isNewTransaction()) {
        Watched watched = new Watched(transaction);
        INNERMOST.set(watched);
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
          TransactionSynchronizationManager.registerSynchronization(watched);
        }
      }
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
      Watched watched = innermost();
      if (watched != null && watched.transaction.equals(transaction)) {
        INNERMOST.set(watched.outer);
      }
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
      afterCommit(transaction, failure);
    }
  }
}
