package dev.catbird.cli;

import java.util.Map;

/** All that a command takes from the process around it. */
record Host(
    Terminal terminal,
    Map<String, String> environment,
    Secrets secrets,
    Stop stop,
    Logging logging) {

  /** Tells the person at the terminal something that is not the command's result. */
  void note(String text) {
    terminal.err().println(Harmless.lines(secrets.hide(text)));
    terminal.err().flush();
  }
}
