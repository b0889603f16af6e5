package dev.catbird.internal.store;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.DatabaseException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** What an SQLSTATE means to us. */
public final class SqlErrors {
  private static final String CLAIM_LOST = "CB001";
  private static final String UNDEFINED_SCHEMA = "3F000";
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final String QUERY_CANCELED = "57014";

  /**
   * Connection, transaction state, a pooler's lost statement, login, database name, access rules,
   * resources, operator intervention, system error.
   */
  private static final Set<String> OUTAGE_CLASSES =
      Set.of("08", "25", "26", "28", "3D", "42", "53", "57", "58");

  /** Among others, a database that takes no connections. */
  private static final String WRONG_STATE = "55000";

  private SqlErrors() {}

  static CatbirdException translate(SQLException e, Schema schema) {
    return switch (Objects.requireNonNullElse(e.getSQLState(), "")) {
      case CLAIM_LOST ->
          new ClaimLostException("The claim was lost to another process, or has ended.");
      case UNDEFINED_SCHEMA -> SchemaVersion.missing(schema);
      default -> new DatabaseException(describe(e), e);
    };
  }

  /** Whether the error is about the server or the way to it, and not about the rows in hand. */
  public static boolean isOutage(DatabaseException e) {
    String state = e.sqlState();
    return state.length() < 2
        || state.equals(WRONG_STATE)
        || (OUTAGE_CLASSES.contains(state.substring(0, 2)) && !state.equals(QUERY_CANCELED));
  }

  /** Whether another transaction was in the way, so that the same statement may work later. */
  public static boolean isContention(DatabaseException e) {
    return e.sqlState().equals(LOCK_NOT_AVAILABLE)
        || e.sqlState().equals(QUERY_CANCELED)
        || e.isTransactionConflict();
  }

  /** Leaves out the server's detail and context lines, which quote rows and so payloads. */
  public static String describe(SQLException e) {
    ServerErrorMessage server = e instanceof PSQLException pg ? pg.getServerErrorMessage() : null;
    return server == null
        ? "The database could not be used: " + e.getMessage()
        : "PostgreSQL answered: " + server.getMessage() + " (SQLSTATE " + e.getSQLState() + ")";
  }
}
