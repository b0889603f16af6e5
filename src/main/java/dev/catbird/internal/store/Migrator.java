package dev.catbird.internal.store;

import dev.catbird.error.SchemaException;
import dev.catbird.internal.store.Session.Frame;
import dev.catbird.job.Storage;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the schema between versions. A move is one transaction on one connection, under a lock: so
 * it is all or nothing, and safe from many processes at once and behind a transaction pooler.
 */
public final class Migrator {
  private static final Logger LOG = LoggerFactory.getLogger(Migrator.class);
  private static final String HISTORY = "cb_migration_history";

  private static final String READ_COMMITTED = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED";
  private static final String LOCK =
      "SELECT pg_advisory_xact_lock(hashtextextended('catbird migration ' || ?, 0))";
  private static final String SERVER_VERSION = "SELECT current_setting('server_version_num')::int";
  private static final String ENCODING = "SELECT current_setting('server_encoding')";
  private static final String SEARCH_PATH = "SELECT current_setting('search_path')";
  private static final String RESTORE_SEARCH_PATH = "SELECT set_config('search_path', ?, false)";

  // The application's timeouts are sized for its requests. A migration waits for another's, and its
  // transaction is idle while Flyway loads. PostgreSQL has the last of these from version 17.
  private static final String TAKE_TIME =
      """
      SELECT set_config(name, limits.value, true) FROM pg_settings JOIN (VALUES
          ('statement_timeout', '0'), ('lock_timeout', '0'),
          ('idle_in_transaction_session_timeout', '5min'), ('transaction_timeout', '0'))
        AS limits (name, value) USING (name)""";

  // Reading a catalog takes in the changes that were committed while we waited for the lock, which
  // an advisory lock alone does not.
  private static final String REFRESH_CATALOGS = "SELECT FROM pg_namespace LIMIT 0";

  private final Database database;

  public Migrator(Database database) {
    this.database = database;
  }

  public void up() {
    locked(
        (session, found) -> {
          Storage storage =
              found == 0
                  ? database.schema().storageToCreate()
                  : database.version().storage(session);
          if (found < MigrationScript.latest()) {
            UserSchema.guard(session);
            runScript(session.connection(), MigrationScript.createSchema(database.schema()));
            LOG.info(
                "Migrating schema {} to version {}.",
                database.schema().quoted(),
                MigrationScript.latest());
            runFlyway(session, found, storage);
          }
        });
  }

  public void downTo(int target, boolean force) {
    if (target < 0 || target > MigrationScript.latest()) {
      throw new IllegalArgumentException(
          "There is no version %d: versions go from 0, which is no tables, to %d."
              .formatted(target, MigrationScript.latest()));
    }
    locked(
        (session, found) -> {
          for (int version = found; version > target; version--) {
            MigrationScript script = MigrationScript.ALL.get(version - 1);
            if (!force && script.downLosesData(session)) {
              throw new SchemaException(
                  "Undoing version %d of schema %s would drop stored jobs or messages. To drop them, use forceMigrateDownTo."
                      .formatted(version, database.schema().quoted()));
            }
            runScript(session.connection(), script.down(database.schema()));
          }
        });
  }

  private void locked(ObjIntConsumer<Session> move) {
    try (Loan loan = database.borrow(false)) {
      loan.use(
          connection -> {
            Session session = new Session(connection, database.schema(), Frame.NONE);
            session.execute(READ_COMMITTED);
            session.execute(TAKE_TIME);
            requirePostgres14(session);
            requireUnicode(session);
            session.execute(LOCK, database.schema().name());
            session.execute(REFRESH_CATALOGS);
            int found = database.version().read(session);
            database.version().refuseNewer(found);
            move.accept(session, found);
            session.execute("COMMIT");
            return true;
          });
    } finally {
      database.version().forget();
    }
  }

  private static void requirePostgres14(Session session) {
    int major = session.one(SERVER_VERSION, row -> row.getInt(1)) / 10_000;
    if (major < 14) {
      throw new SchemaException("Catbird needs PostgreSQL 14 or later, and this is " + major + ".");
    }
  }

  // In any other, one character in an error or an output would keep its job from ending.
  private static void requireUnicode(Session session) {
    String encoding = session.one(ENCODING, row -> row.getString(1));
    if (!encoding.equals("UTF8") && !encoding.equals("SQL_ASCII")) {
      throw new SchemaException(
          "This database's encoding is %s, which cannot hold every text. Use one that was created with ENCODING 'UTF8'."
              .formatted(encoding));
    }
  }

  private static void runFlyway(Session session, int installedVersion, Storage storage) {
    Schema schema = session.schema();
    String searchPath = session.one(SEARCH_PATH, row -> row.getString(1));
    List<Map.Entry<String, String>> scripts =
        MigrationScript.ALL.stream()
            .map(script -> Map.entry(script.description(), script.up(schema, storage)))
            .toList();
    Connection inOurTransaction = GuardedConnection.of(session.connection(), call -> {});
    try {
      PrivateFlyway.migrate(inOurTransaction, schema.name(), HISTORY, installedVersion, scripts);
    } catch (InvocationTargetException e) {
      Throwable cause = e.getTargetException();
      throw new SchemaException(
          "Schema " + schema.quoted() + " could not be migrated: " + cause.getMessage(), cause);
    }
    session.execute(RESTORE_SEARCH_PATH, searchPath);
  }

  private void runScript(Connection connection, String script) {
    try {
      execute(connection, script);
    } catch (SQLException e) {
      throw SqlErrors.translate(e, database.schema());
    }
  }

  static void execute(Connection connection, String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(script);
    }
  }
}
