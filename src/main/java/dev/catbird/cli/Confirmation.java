package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import picocli.CommandLine.Option;

/** Asks before something that cannot be undone. */
final class Confirmation {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask for confirmation.")
  private boolean given;

  /**
   * Returns only if the answer is yes.
   *
   * @param action what will happen, as it goes on after "This will"
   */
  void require(Host host, String action) {
    if (given) {
      return;
    }
    Terminal terminal = host.terminal();
    if (!terminal.interactive()) {
      throw new Failure(
          Exit.REFUSED,
          "This would " + action + ". There is no terminal to ask on: add --yes to go ahead.");
    }
    terminal.err().print(Harmless.line("This will " + action + ". Go ahead? [y/N] "));
    terminal.err().flush();
    try {
      String answer = new BufferedReader(new InputStreamReader(terminal.in(), UTF_8)).readLine();
      if (answer == null || !answer.strip().matches("(?i)y|yes")) {
        throw new Failure(Exit.REFUSED, "Nothing was changed.");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
