package dev.catbird.stored;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** The checked-in files that say what is stored. */
final class Recorded {
  static final String ADVICE =
      "If you changed the newest version's SQL on purpose, and it is not released, run"
          + " `mvn test -Dtest='Stored*Test' -Dcatbird.record` and commit src/test/stored."
          + " A released version takes a new migration instead";

  private Recorded() {}

  static Path file(String name) {
    return Path.of("src", "test", "stored", name.toLowerCase(Locale.ROOT));
  }

  /** Writes the file anew, if the run was asked to. */
  static void renew(Path file, Callable<List<String>> lines) throws Exception {
    if (Boolean.getBoolean("catbird.record")) {
      Files.writeString(file, String.join("\n", lines.call()) + "\n");
    }
  }

  static List<String> read(Path file) throws IOException {
    assertThat(file).as(ADVICE).exists();
    return Files.readAllLines(file);
  }
}
