package dev.catbird.internal.store;

import dev.catbird.internal.store.Session.Frame;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Function;

/** Runs work on a connection that the user passed in, inside whatever transaction it has. */
record UserConnection(Connection connection, SchemaVersion version, Frame opening)
    implements Sessions {

  @Override
  public <T> T run(Function<Session, T> work) {
    Session session = new Session(connection, version.schema(), PlannerSettings.BORROWED);
    version.verifyOnce(session.bare());
    return work.apply(session);
  }

  /** In auto-commit mode an operation is its own transaction, of however many statements. */
  @Override
  public <T> T atomically(Function<Session, T> work) {
    if (!commitsAtOnce()) {
      return run(work);
    }
    try {
      return run(
          session ->
              new Session(connection, session.schema(), opening, Frame.NONE)
                  .committing(Database.COMMIT, work));
    } catch (RuntimeException | Error e) {
      try {
        Loan.rollBack(connection);
      } catch (SQLException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  @Override
  public boolean commitsAtOnce() {
    try {
      return connection.getAutoCommit() && !Loan.inTransaction(connection);
    } catch (SQLException e) {
      throw SqlErrors.translate(e, version.schema());
    }
  }
}
