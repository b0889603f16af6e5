package dev.catbird.cli;

import picocli.CommandLine.Option;

/** How long a list may get. */
final class LimitOption {
  private static final int MOST = 100_000;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "At most this many, up to 100000. Default: 50.")
  private int limit = 50;

  int value() {
    if (limit < 1 || limit > MOST) {
      throw new Failure(Exit.USAGE, "--limit must be from 1 to " + MOST + ".");
    }
    return limit;
  }
}
