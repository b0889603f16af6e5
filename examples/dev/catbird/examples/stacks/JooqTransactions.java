package dev.catbird.examples.stacks;

import dev.catbird.CurrentTransaction;
import java.sql.Connection;
import java.util.Optional;
import org.jooq.TransactionContext;
import org.jooq.TransactionListener;

/** Follows each thread's outermost transaction. Nested ones are savepoints on its connection. */
final class JooqTransactions implements TransactionListener, CurrentTransaction {
  @SuppressWarnings("ThreadLocalUsage") // One for each DSLContext, which may each have a database.
  private final ThreadLocal<TransactionContext> outermost = new ThreadLocal<>();

  @Override
  public Optional<Connection> connection() {
    return Optional.ofNullable(outermost.get()).map(tx -> tx.dsl().connectionResult(c -> c));
  }

  @Override
  public void beginEnd(TransactionContext tx) {
    if (outermost.get() == null) {
      outermost.set(tx);
    }
  }

  @Override
  public void commitEnd(TransactionContext tx) {
    if (tx.equals(outermost.get())) {
      outermost.remove();
    }
  }

  @Override
  public void rollbackEnd(TransactionContext tx) {
    commitEnd(tx);
  }
}
