package dev.catbird.installed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A process whose output goes to a file. */
record Program(Process process, Path log) implements AutoCloseable {
  /** These processes live for seconds, so start-up time is all that counts. */
  static final List<String> QUICK_START = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  static Program java(Path directory, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(QUICK_START);
    command.addAll(arguments);
    return start(directory, new ProcessBuilder(command));
  }

  static Program start(Path directory, ProcessBuilder builder) throws IOException {
    Path log = Files.createTempFile(directory, "output", ".log");
    builder.directory(directory.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
    return new Program(builder.start(), log);
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  /** Waits for the program to end by itself, with success, and answers with its output. */
  String awaitSuccess() throws IOException, InterruptedException {
    assertThat(process.waitFor()).as(output()).isZero();
    return output();
  }

  /** Waits for output that matches. */
  MatchResult await(String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    try {
      Wait.until(() -> !process.isAlive() || pattern.matcher(output()).find());
    } catch (RuntimeException e) {
      throw new AssertionError("No " + regex + " in:\n" + output(), e);
    }
    assertThat(output()).containsPattern(pattern);
    return pattern.matcher(output()).results().findFirst().orElseThrow();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
