package dev.catbird.testing;

import dev.catbird.Catbird;
import dev.catbird.error.CatbirdException;
import dev.catbird.error.DatabaseException;
import dev.catbird.internal.runtime.Internals;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.SqlErrors;
import dev.catbird.internal.store.TestSchemas;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * A new, migrated schema with a clock of its own. No existing schema can be made into one, so a
 * test cannot move the clock of, empty or drop a schema that is in real use.
 */
public final class TestSchema implements AutoCloseable {
  private final Database database;
  private final Semaphore turn = new Semaphore(1);

  private TestSchema(Database database) {
    this.database = database;
  }

  /**
   * Creates a schema named {@code catbird_test_} and a random ending.
   *
   * @throws DatabaseException if the database cannot be reached, or its user may not create schemas
   */
  public static TestSchema create(DataSource dataSource) {
    return createFor(Catbird.builder(dataSource));
  }

  /** Creates a schema on the builder's data source, and points the builder at it. */
  static TestSchema createFor(Catbird.Builder builder) {
    builder.withSchema("catbird_test_" + UUID.randomUUID().toString().replace("-", ""));
    Database database = Internals.installationOf(builder.build()).database();
    TestSchemas.create(database);
    return new TestSchema(database);
  }

  /** The name to pass to {@code Catbird.Builder.withSchema}. It needs no quoting in SQL. */
  public String name() {
    return database.schema().name();
  }

  public TestClock clock() {
    return new TestClock(database, ZoneOffset.UTC);
  }

  /** Empties Catbird's tables and resets the clock. Tables that you added are left alone. */
  public void clear() {
    change("emptied", TestSchemas::clear);
  }

  /** Drops the schema, with whatever you added to it. */
  @Override
  public void close() {
    change("dropped", TestSchemas::drop);
  }

  @Override
  public String toString() {
    return "Test schema " + name();
  }

  /** Held by a test for as long as it uses a schema that it shares with others. */
  Semaphore turn() {
    return turn;
  }

  private void change(String how, Consumer<Database> change) {
    try {
      change.accept(database);
    } catch (DatabaseException e) {
      if (SqlErrors.isContention(e)) {
        throw new CatbirdException(
            "%s cannot be %s, because a transaction still uses it. End the test's transactions and runtimes first."
                .formatted(this, how),
            e);
      }
      throw e;
    }
  }
}
