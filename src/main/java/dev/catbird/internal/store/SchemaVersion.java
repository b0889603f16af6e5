package dev.catbird.internal.store;

import dev.catbird.error.SchemaException;
import dev.catbird.job.Storage;

/**
 * Holds the schema to the version that this library was written for. The version is read from our
 * own table, not from Flyway's history, because users may migrate with another tool.
 */
final class SchemaVersion {
  // Asked first, because selecting from a missing table would abort the user's transaction.
  private static final String EXISTS = "SELECT to_regclass(?) IS NOT NULL";
  private static final String READ = "SELECT version FROM cb_version";
  private static final String STORAGE = "SELECT cb_storage()";

  private final Schema schema;
  private volatile boolean verified;

  SchemaVersion(Schema schema) {
    this.schema = schema;
  }

  Schema schema() {
    return schema;
  }

  /** The installed version, or 0. */
  int read(Session session) {
    return session.test(EXISTS, schema.qualify("cb_version"))
        ? session.first(READ, row -> row.getInt(1)).orElseThrow(this::unseen)
        : 0;
  }

  void verifyOnce(Session session) {
    if (verified) {
      return;
    }
    int found = read(session);
    if (found == 0) {
      throw missing(schema);
    }
    refuseNewer(found);
    if (found < MigrationScript.latest()) {
      throw new SchemaException(
          "Schema %s is at version %d and this library needs version %d. Run catbird.migrate()."
              .formatted(schema.quoted(), found, MigrationScript.latest()));
    }
    schema.found(storage(session));
    verified = true;
  }

  /** The installed storage mode, unless another was asked for. A test schema stands in for any. */
  Storage storage(Session session) {
    Storage found = Storage.valueOf(session.one(STORAGE, row -> row.getString(1)));
    if (!schema.accepts(found) && !session.test(EXISTS, schema.qualify("cb_test_clock"))) {
      throw new SchemaException(
          ("Schema %s has %s storage, and %s was asked for. A schema keeps the mode that it was"
                  + " created with: ask for that one or for none, or use another schema.")
              .formatted(schema.quoted(), found, schema.storageToCreate()));
    }
    return found;
  }

  void refuseNewer(int found) {
    if (found > MigrationScript.latest()) {
      throw new SchemaException(
          ("Schema %s is at version %d, newer than this library's version %d. Upgrade the library,"
                  + " or run catbird.migrateDownTo(%d) with the newer one.")
              .formatted(
                  schema.quoted(), found, MigrationScript.latest(), MigrationScript.latest()));
    }
  }

  private SchemaException unseen() {
    return new SchemaException(
        "Schema %s was migrated after this transaction's snapshot was taken. Begin a new transaction."
            .formatted(schema.quoted()));
  }

  void forget() {
    verified = false;
  }

  static SchemaException missing(Schema schema) {
    return new SchemaException(
        "Catbird's tables are missing from schema %s. Run catbird.migrate(), or name the right schema with withSchema."
            .formatted(schema.quoted()));
  }
}
