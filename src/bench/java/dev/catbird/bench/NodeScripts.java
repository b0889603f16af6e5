package dev.catbird.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Runs the drivers of the peers from npm, out of a copy that keeps their packages in target. */
final class NodeScripts {
  private static final Path SOURCE = Path.of("src", "bench", "node");
  private static final Path COPY = Path.of("target", "bench", "node");
  private static final String OLDEST_NODE = "22.18";
  private static final String NPM =
      System.getProperty("os.name").startsWith("Windows") ? "npm.cmd" : "npm";

  private NodeScripts() {}

  static ChildProcess launch(String script)
      throws IOException, InterruptedException, MissingRuntimeException {
    Files.createDirectories(COPY);
    String version = run("node", "--print", "process.versions.node");
    if (Arrays.compare(parse(version), parse(OLDEST_NODE)) < 0) {
      throw new MissingRuntimeException(
          "it needs Node %s or later, and the one on PATH is %s".formatted(OLDEST_NODE, version));
    }
    install();
    return new ChildProcess(List.of("node", COPY.resolve(script).toString()));
  }

  private static int[] parse(String version) {
    return Arrays.stream(version.split("\\.")).limit(2).mapToInt(Integer::parseInt).toArray();
  }

  private static void install() throws IOException, InterruptedException, MissingRuntimeException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(SOURCE, "*.{js,json}")) {
      for (Path file : files) {
        Files.copy(file, COPY.resolve(file.getFileName()), REPLACE_EXISTING);
      }
    }
    Path lock = COPY.resolve("package-lock.json");
    Path installed = COPY.resolve("node_modules").resolve(".installed-lock.json");
    if (!Files.exists(installed) || Files.mismatch(lock, installed) != -1) {
      Progress.log("installing the peers from npm");
      run(NPM, "ci", "--ignore-scripts", "--no-audit", "--no-fund");
      Files.copy(lock, installed, REPLACE_EXISTING);
    }
  }

  private static String run(String... command)
      throws IOException, InterruptedException, MissingRuntimeException {
    Process process;
    try {
      process =
          new ProcessBuilder(command)
              .directory(COPY.toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
    } catch (IOException e) {
      throw new MissingRuntimeException(command[0] + " is not on PATH");
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.waitFor() != 0) {
      throw new MissingRuntimeException("`%s` failed".formatted(String.join(" ", command)));
    }
    return output;
  }
}
