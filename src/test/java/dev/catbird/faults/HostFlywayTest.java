package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.support.ChildJvm;
import dev.catbird.support.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Adding Catbird changes nothing about how the application's own schema is migrated. */
class HostFlywayTest {
  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>example</groupId><artifactId>application</artifactId><version>1</version>
        <dependencies><dependency>
          <groupId>org.flywaydb</groupId><artifactId>%s</artifactId><version>%s</version>
        </dependency></dependencies>
      </project>""";

  private static final String LIST_JARS =
      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";

  @RegisterExtension final TestDatabase db = new TestDatabase();
  @TempDir Path directory;

  private String scripts;

  @BeforeEach
  void writeFirstScript() throws IOException {
    scripts = Files.createDirectory(directory.resolve("scripts")).toString();
    Files.writeString(Path.of(scripts, "V1__users.sql"), "CREATE TABLE users (id int)");
  }

  @ParameterizedTest(name = "in the same schema: {0}")
  @ValueSource(booleans = {false, true})
  void applicationsFlywayKeepsItsOwnScriptsAndHistory(boolean sameSchema) throws IOException {
    String own = sameSchema ? db.schema() : db.newSchema("");
    FlywayApplication.migrate(db.pool(), own, scripts);
    Files.writeString(Path.of(scripts, "V2__orders.sql"), "CREATE TABLE orders (id int)");

    db.catbird();

    assertThat(history(own)).containsExactly("V1__users.sql");
    FlywayApplication.migrate(db.pool(), own, scripts);
    assertThat(history(own)).containsExactly("V1__users.sql", "V2__orders.sql");
  }

  @Test
  void applicationWithoutFlywayGetsNothingInItsSchema() {
    String own = db.newSchema("");
    db.execute("CREATE SCHEMA " + own);

    db.newCatbird(db.newPool(config -> config.setSchema(own))).migrate();

    assertThat(
            db.queryLong("SELECT count(*) FROM pg_class WHERE relnamespace = ?::regnamespace", own))
        .isZero();
  }

  @Tag("system")
  @ParameterizedTest(name = "{0} {1}")
  @CsvSource({
    "flyway-core, 9.22.3",
    "flyway-database-postgresql, 10.20.1",
    "flyway-database-postgresql, 11.7.2"
  })
  void applicationWithAnOlderFlywayMigratesBothSchemas(String artifact, String version)
      throws Exception {
    String own = db.newSchema("");
    Map<String, String> environment = Map.of("CLASSPATH", classPathWith(artifact, version));

    ChildJvm application =
        db.closeLater(
            ChildJvm.start(environment, FlywayApplication.class, own, scripts, db.schema()));

    assertThat(application.awaitExit()).as(String.join("\n", application.lines())).isZero();
    assertThat(history(own)).containsExactly("V1__users.sql");
    assertThat(db.queryLong("SELECT count(*) FROM cb_jobs")).isZero();
  }

  @Tag("system")
  @Test
  void applicationWithOnlyFlywaysCoreNeedsNoModuleForCatbird() throws Exception {
    Map<String, String> environment = Map.of("CLASSPATH", classPathWith("flyway-core", "11.7.2"));

    ChildJvm application =
        db.closeLater(ChildJvm.start(environment, OnlyCatbird.class, db.schema()));

    assertThat(application.awaitExit()).as(String.join("\n", application.lines())).isZero();
    assertThat(db.query(String.class, "SELECT version FROM cb_migration_history")).contains("1");
  }

  public static final class OnlyCatbird {
    public static void main(String[] arguments) {
      Catbird.builder(DataSources.unpooled(System.getenv("DATABASE_URL")))
          .withSchema(arguments[0])
          .build()
          .migrate();
    }
  }

  private List<String> history(String schema) {
    return db.query(
        String.class,
        "SELECT script FROM %s.flyway_schema_history WHERE version IS NOT NULL ORDER BY version"
            .formatted(schema));
  }

  /** The application's Flyway alone: PlainProjectIT shows that Catbird brings none along. */
  private String classPathWith(String artifact, String version) throws Exception {
    Files.writeString(directory.resolve("pom.xml"), POM.formatted(artifact, version));
    Process maven =
        new ProcessBuilder("mvn", "-B", "-q", LIST_JARS, "-Dmdep.outputFile=jars")
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(maven.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(maven.waitFor()).as(output).isZero();

    Stream<String> ours =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator));
    return Stream.concat(
            ours.filter(jar -> !jar.contains("flywaydb")),
            Stream.of(Files.readString(directory.resolve("jars"))))
        .collect(Collectors.joining(File.pathSeparator));
  }
}
