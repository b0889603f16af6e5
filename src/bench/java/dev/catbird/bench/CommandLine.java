package dev.catbird.bench;

import dev.catbird.cli.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;

/** Runs commands as an operator does: each in a new JVM, whose start is part of its time. */
record CommandLine(Schema schema) {
  /** Returns the command's seconds. It must succeed, and print at least so many lines. */
  double seconds(int lines, String... arguments) throws IOException, InterruptedException {
    List<String> command = ChildProcess.javaCommand(List.of(), Main.class.getName());
    command.addAll(List.of(arguments));
    command.addAll(List.of("--schema", schema.name()));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().put("DATABASE_URL", schema.server().jdbcUrl());
    long start = System.nanoTime();
    Process process = builder.start();
    long printed;
    try (BufferedReader output = process.inputReader()) {
      printed = output.lines().count();
    }
    if (process.waitFor() != 0 || printed < lines) {
      throw new IllegalStateException(
          "\"%s\" exited with %d after %d lines."
              .formatted(arguments[0], process.exitValue(), printed));
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
