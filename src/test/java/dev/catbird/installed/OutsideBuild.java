package dev.catbird.installed;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.springframework.util.FileSystemUtils;

/**
 * Runs Maven on a project outside the checkout, against the jar and POM that were just built. They
 * are in the local repository meanwhile, under a version that nothing else has.
 */
final class OutsideBuild {
  private OutsideBuild() {}

  // One at a time, because Maven does not guard an empty repository against a second process.
  static synchronized void run(Path project, String goal) throws IOException, InterruptedException {
    String version = "0-test-" + UUID.randomUUID();
    Path repository = Path.of(System.getProperty("maven.repo.local"));
    Path installed = Files.createDirectories(repository.resolve("dev/catbird/catbird/" + version));
    try {
      Files.copy(
          Path.of(System.getProperty("catbird.jar")),
          installed.resolve("catbird-" + version + ".jar"));
      Files.writeString(
          installed.resolve("catbird-" + version + ".pom"),
          Files.readString(Path.of("pom.xml"))
              .replaceFirst(
                  "(<artifactId>catbird</artifactId>\\s*<version>)[^<]*", "$1" + version));
      ProcessBuilder maven =
          new ProcessBuilder(
              Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(),
              "-B",
              "-q",
              "-Dmaven.repo.local=" + repository,
              "-Dcatbird.version=" + version,
              goal);
      maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
      maven
          .environment()
          .merge("MAVEN_OPTS", String.join(" ", Program.QUICK_START), (a, b) -> a + " " + b);
      try (Program build = Program.start(project, maven)) {
        build.awaitSuccess();
      }
    } finally {
      FileSystemUtils.deleteRecursively(installed);
    }
  }

  /** Copies a project of the checkout, without what an earlier build left in it. */
  static Path copy(String source, Path target) throws IOException {
    FileSystemUtils.copyRecursively(Path.of(source), target);
    FileSystemUtils.deleteRecursively(target.resolve("target"));
    return target;
  }
}
