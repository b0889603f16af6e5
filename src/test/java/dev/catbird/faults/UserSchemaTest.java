package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.SchemaException;
import dev.catbird.support.DatabaseFixture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A database user who has the name of Catbird's schema keeps the search path that it relies on. */
class UserSchemaTest extends DatabaseFixture {
  private String user;
  private String home;

  @BeforeEach
  void createUser() {
    user = db.schema();
    home = db.newSchema("");
    db.execute("CREATE ROLE " + user + " SUPERUSER");
    db.closeLater(() -> db.execute("DROP OWNED BY " + user + " CASCADE; DROP ROLE " + user));
    db.execute("CREATE SCHEMA " + home + " AUTHORIZATION " + user);
  }

  @Test
  void schemaThatWouldComeBeforeTheUsersTablesIsRefused() {
    createTable();

    assertThatThrownBy(() -> migrateWithSearchPath("\"$user\", " + home))
        .isInstanceOf(SchemaException.class)
        .hasMessageContainingAll(user, "another name", "SET search_path");
    assertThat(db.queryLong("SELECT count(*) FROM pg_namespace WHERE nspname = ?", user)).isZero();
  }

  @Test
  void searchPathWithoutTheUsersSchemaIsSafe() {
    createTable();

    migrateWithSearchPath(home);

    assertThat(rows("cb_version")).isOne();
    assertThat(db.logs().warnings()).isEmpty();
  }

  @Test
  void userWithoutTablesIsWarnedOnce() {
    migrateWithSearchPath("\"$user\", " + home);
    migrateWithSearchPath("\"$user\", " + home);

    assertThat(rows("cb_version")).isOne();
    assertThat(db.logs().warnings()).singleElement().asString().contains("search path");
  }

  private void createTable() {
    db.execute(
        "CREATE TABLE %1$s.orders (); ALTER TABLE %1$s.orders OWNER TO %2$s".formatted(home, user));
  }

  private void migrateWithSearchPath(String path) {
    String setUp = "SET ROLE " + user + "; SET search_path = " + path;
    db.newCatbird(db.newPool(config -> config.setConnectionInitSql(setUp))).migrate();
  }
}
