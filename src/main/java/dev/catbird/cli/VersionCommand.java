package dev.catbird.cli;

import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Print the version.")
final class VersionCommand implements Runnable {
  @Mixin private final Results results;

  VersionCommand(Host host) {
    this.results = new Results(host);
  }

  @Override
  public void run() {
    results.print(line(), new Fields().with("version", version()));
  }

  static String line() {
    return "catbird " + version();
  }

  // Only a jar has a manifest to name it.
  static String version() {
    return Objects.requireNonNullElse(
        Main.class.getPackage().getImplementationVersion(), "unpackaged");
  }
}
