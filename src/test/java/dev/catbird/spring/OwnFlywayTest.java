package dev.catbird.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.flyway.FlywayAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Boot's Flyway set-up runs if and only if the application has a use for it. */
class OwnFlywayTest extends SpringFixture {
  @TempDir Path classPath;

  private ApplicationContextRunner withBootsFlyway() {
    return application()
        .withInitializer(new UnusedFlyway.Initializer())
        .withConfiguration(AutoConfigurations.of(FlywayAutoConfiguration.class));
  }

  @ParameterizedTest(name = "Catbird enabled: {0}")
  @ValueSource(booleans = {true, false})
  void applicationThatNeverUsedFlywayStartsOnItsFullSchema(boolean enabled) throws IOException {
    db.execute("CREATE SCHEMA " + db.schema() + " CREATE TABLE users (id int)");

    withBootsFlyway()
        .withClassLoader(withFile("changelog.sql"))
        .withPropertyValues("catbird.enabled=" + enabled)
        .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(Flyway.class));

    assertThat(db.query(String.class, "SELECT to_regclass('flyway_schema_history')::text"))
        .containsOnlyNulls();
  }

  @Test
  void scriptsRunBeforeCatbirdFillsTheSameSchema() throws IOException {
    assertMigrates(withBootsFlyway().withClassLoader(withFile("2031/V1__users.sql")));
  }

  @Test
  void migrationThatIsABeanRuns() {
    assertMigrates(withBootsFlyway().withBean(UsersMigration.class));
  }

  @Test
  void anyPropertyShowsThatFlywayIsWanted() throws IOException {
    withFile("V1__users.sql");
    assertMigrates(
        withBootsFlyway().withPropertyValues("spring.flyway.locations[0]=filesystem:" + classPath));
  }

  static class UsersMigration implements JavaMigration {
    @Override
    public MigrationVersion getVersion() {
      return MigrationVersion.fromVersion("1");
    }

    @Override
    public String getDescription() {
      return "users";
    }

    @Override
    public Integer getChecksum() {
      return 1;
    }

    @Override
    public boolean canExecuteInTransaction() {
      return true;
    }

    @Override
    public void migrate(Context context) {}
  }

  private void assertMigrates(ApplicationContextRunner application) {
    db.execute("CREATE SCHEMA " + db.schema());
    application.run(context -> assertThat(context).hasSingleBean(Catbird.class));
    assertThat(db.query(String.class, "SELECT description FROM flyway_schema_history"))
        .containsExactly("users");
  }

  private ClassLoader withFile(String name) throws IOException {
    Path file = classPath.resolve("db/migration").resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "CREATE TABLE users (id int)");
    return db.closeLater(
        new URLClassLoader(new URL[] {classPath.toUri().toURL()}, getClass().getClassLoader()));
  }
}
