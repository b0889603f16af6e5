package dev.catbird.cli;

import dev.catbird.codec.Json;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A JSON value, from an argument, a file or standard input. */
final class PayloadOptions {
  private static final int MEBIBYTES = 8;

  @Option(
      names = "--file",
      paramLabel = "PATH",
      description = "Read the JSON from this file; - is standard input.")
  private @Nullable Path file;

  Optional<Json> read(Host host, @Nullable String argument) {
    if (file == null) {
      return Optional.ofNullable(argument).map(PayloadOptions::parse);
    }
    if (argument != null) {
      throw new Failure(Exit.USAGE, "Give the JSON as an argument or with --file, not both.");
    }
    try {
      String text =
          file.toString().equals("-")
              ? TextFile.read(host.terminal().in(), MEBIBYTES)
              : TextFile.read(file, MEBIBYTES);
      return Optional.of(Json.of(text.strip()));
    } catch (IllegalArgumentException e) {
      throw new Failure(Exit.USAGE, "--file " + file + ": " + e.getMessage());
    }
  }

  private static Json parse(String argument) {
    try {
      return Json.of(argument);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          Exit.USAGE, e.getMessage() + " In a shell, quote it like '{\"id\": 1}' or '\"text\"'.");
    }
  }
}
