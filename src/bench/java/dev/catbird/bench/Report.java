package dev.catbird.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A measure's rows and the conditions they were taken in, kept as a file until it runs again. */
record Report(String conditions, List<Row> rows) {
  private static final Path DIRECTORY = Path.of("target", "bench", "results");
  private static final ObjectMapper JSON = new ObjectMapper();

  void write(String measure) throws IOException {
    Files.createDirectories(DIRECTORY);
    JSON.writerWithDefaultPrettyPrinter().writeValue(file(measure).toFile(), this);
  }

  static Report read(String measure) throws IOException {
    if (!Files.exists(file(measure))) {
      throw new IllegalStateException(
          "There is no %s. Run the measure \"%s\" first.".formatted(file(measure), measure));
    }
    return JSON.readValue(file(measure).toFile(), Report.class);
  }

  private static Path file(String measure) {
    return DIRECTORY.resolve(measure + ".json");
  }
}
