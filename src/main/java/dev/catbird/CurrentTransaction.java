package dev.catbird;

import java.sql.Connection;
import java.util.Optional;

/**
 * Finds the transaction that a framework has open on the calling thread, for {@link
 * Catbird.Builder#withCurrentTransaction}. It is asked several times in each operation, so it must
 * be quick and must answer alike for as long as the transaction lasts.
 */
@FunctionalInterface
public interface CurrentTransaction {
  /**
   * The transaction's connection, or empty outside a transaction. It must lead to the database that
   * the {@code Catbird} uses. Catbird never commits, rolls back, closes or reconfigures it.
   */
  Optional<Connection> connection();
}
