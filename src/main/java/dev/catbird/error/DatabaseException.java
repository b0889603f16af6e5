package dev.catbird.error;

import java.sql.SQLException;
import java.util.Objects;

/**
 * The database refused a statement or could not be reached. The cause is the driver's {@link
 * SQLException}. If the connection broke, the operation may have committed all the same.
 */
public final class DatabaseException extends CatbirdException {
  private final String sqlState;

  public DatabaseException(String message, SQLException cause) {
    super(message, cause);
    this.sqlState = Objects.requireNonNullElse(cause.getSQLState(), "");
  }

  /** The five-character SQLSTATE, or an empty string if the driver or pool gave none. */
  public String sqlState() {
    return sqlState;
  }

  /** Whether this is a serialization failure or a deadlock: run the whole transaction again. */
  public boolean isTransactionConflict() {
    return sqlState.equals("40001") || sqlState.equals("40P01");
  }
}
