package dev.catbird.installed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.TestServer;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A project outside the checkout runs a job with the jar and only its required dependencies. */
class PlainProjectIT extends DatabaseFixture {
  private static final String WELCOME = "Welcome[name=heron, since=2020-02-29]";
  private static final String PATH = "target/classes" + File.pathSeparator + "target/dependency";

  @TempDir static Path project;

  @BeforeAll
  @Timeout(900)
  static void build() throws Exception {
    OutsideBuild.run(OutsideBuild.copy("src/test/applications/plain", project), "compile");
  }

  @Test
  void noOptionalLibraryComesAlong() {
    assertThat(project.resolve("target/dependency").toFile().list())
        .isNotEmpty()
        .allMatch(
            jar ->
                jar.matches(
                    "(catbird|postgresql|checker-qual|jackson-(core|databind|annotations|datatype)|cron-utils|slf4j-api|jspecify)-.*"));
  }

  @Test
  void runsOnTheClassPath() throws Exception {
    assertThat(run("-cp", PATH + "/*", "plain.Main"))
        .contains(WELCOME, "COMPLETED", "module: null")
        .as("Flyway logs through SLF4J, which has no provider here")
        .doesNotContain("flywaydb");
  }

  @Test
  void runsOnTheModulePath() throws Exception {
    assertThat(run("-p", PATH, "--module=plain/plain.Main"))
        .contains(WELCOME, "COMPLETED", "module: dev.catbird");
  }

  private String run(String option, String path, String main) throws Exception {
    List<String> arguments = List.of(option, path, main, TestServer.jdbcUrl(), db.schema());
    return db.closeLater(Program.java(project, arguments)).awaitSuccess();
  }
}
