package dev.catbird.internal.store;

import dev.catbird.error.DatabaseException;
import dev.catbird.internal.store.Session.Frame;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** Runs work on connections from the user's pool, whatever that pool's defaults are. */
public final class Database implements Sessions {
  private static final String BEGIN =
      "BEGIN ISOLATION LEVEL READ COMMITTED;\nSELECT " + PlannerSettings.APPLY;

  // The second limit frees the locks of a process that freezes between two statements. The third
  // replaces the application's, under which a long step of upkeep would never succeed.
  private static final String LIMITS =
      """
      , set_config('lock_timeout', '%d', true),
        set_config('idle_in_transaction_session_timeout', '%d', true),
        set_config('statement_timeout', '%d', true)""";

  static final String COMMIT = "COMMIT";

  // Transactions that notify commit one at a time, under a lock. That takes as long as the disk or
  // the standby does, which a limit meant for rows must not cut off.
  static final String WAIT_FOR_TURN = "SET LOCAL lock_timeout = 0";

  private static final String PATIENT_COMMIT = WAIT_FOR_TURN + ";\n" + COMMIT;

  private static final Duration LOCK_WAIT = Duration.ofMillis(250);

  /** Holds a connection until some thread calls {@code finish}, once. */
  public record Unfinished<T>(T soFar, Supplier<T> finish) {}

  private final DataSource dataSource;
  private final SchemaVersion version;
  private final int timeoutMillis;
  private final String begin;
  private final String commit;
  private final Frame alone;
  private final Frame opening;

  public Database(DataSource dataSource, Schema schema) {
    this(dataSource, new SchemaVersion(schema), 0, BEGIN, COMMIT);
  }

  private Database(
      DataSource dataSource,
      SchemaVersion version,
      int timeoutMillis,
      String begin,
      String commit) {
    this.dataSource = dataSource;
    this.version = version;
    this.timeoutMillis = timeoutMillis;
    this.begin = begin;
    this.commit = commit;
    this.alone = new Frame(begin + ";\n", 2, ";\n" + commit);
    this.opening = new Frame(begin + ";\n", 2, "");
  }

  /**
   * This database for a background loop, which must never hang: it waits for a reply no longer than
   * {@code timeout}, and only briefly for a lock.
   */
  public Database impatient(Duration timeout) {
    return impatient(timeout, LOCK_WAIT);
  }

  public Database impatient(Duration timeout, Duration lockWait) {
    int millis = Loan.timeoutMillis(timeout);
    String limits = LIMITS.formatted(lockWait.toMillis(), millis, 2 * millis);
    return new Database(dataSource, version, millis, BEGIN + limits, PATIENT_COMMIT);
  }

  /**
   * Saves a statement in each transaction, for claims and for what an idle runtime repeats. Work
   * that may notify must then end with {@link #WAIT_FOR_TURN}.
   */
  public Database withBareCommit() {
    return new Database(dataSource, version, timeoutMillis, begin, COMMIT);
  }

  /** The same installation, reached another way. */
  public Database through(DataSource other) {
    return new Database(other, version, 0, BEGIN, COMMIT);
  }

  public Schema schema() {
    return version.schema();
  }

  /** The user's connection, used as it is. */
  public Sessions on(Connection connection) {
    return new UserConnection(connection, version, opening);
  }

  /** Checks the schema's version now, whatever an earlier check found. */
  public void verify() {
    version.forget();
    perform(session -> {});
  }

  @Override
  public <T> T run(Function<Session, T> work) {
    try (Loan loan = borrow(true)) {
      return run(loan, work);
    }
  }

  <T> T run(Loan loan, Function<Session, T> work) {
    return loan.use(
        connection -> {
          Session session = new Session(connection, schema(), alone);
          version.verifyOnce(session);
          return work.apply(session);
        });
  }

  @Override
  public <T> T atomically(Function<Session, T> work) {
    return run(
        session ->
            new Session(session.connection(), schema(), opening, Frame.NONE)
                .committing(commit, work));
  }

  /** Runs work in a transaction, and leaves the rest of it, and its commit, for later. */
  public <T> Unfinished<T> begin(Function<Session, T> work, BiFunction<Session, T, T> rest) {
    Loan loan = borrow(true);
    try {
      Session tx = new Session(loan.connection(), schema(), opening, Frame.NONE);
      T begun = run(loan, session -> work.apply(tx));
      return new Unfinished<>(
          begun,
          () -> {
            try (loan) {
              return loan.use(
                  connection -> tx.committing(commit, session -> rest.apply(session, begun)));
            }
          });
    } catch (RuntimeException | Error e) {
      loan.close();
      throw e;
    }
  }

  @Override
  public boolean commitsAtOnce() {
    return true;
  }

  @Override
  public boolean isPool() {
    return true;
  }

  SchemaVersion version() {
    return version;
  }

  Loan borrow(boolean autoCommit) {
    try {
      return Loan.of(dataSource.getConnection(), autoCommit, timeoutMillis);
    } catch (SQLException e) {
      throw new DatabaseException("No connection could be had: " + e.getMessage(), e);
    }
  }
}
