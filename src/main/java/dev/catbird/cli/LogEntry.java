package dev.catbird.cli;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** One entry of the log. */
record LogEntry(
    Instant time,
    String level,
    String logger,
    String thread,
    String message,
    Optional<String> error) {

  /** Its text, with the last line break and without the secrets. */
  String format(Logging.Format format, Secrets secrets) {
    Instant shown = time.truncatedTo(ChronoUnit.MILLIS);
    String text = secrets.hide(message);
    Optional<String> trace = error.map(secrets::hide);
    if (format == Logging.Format.JSON) {
      Fields line =
          new Fields()
              .with("time", shown)
              .with("level", level)
              .with("logger", logger)
              .with("thread", thread)
              .with("message", text);
      trace.ifPresent(lines -> line.with("error", lines));
      return Harmless.json(line) + "\n";
    }
    return "%s %-5s %s\n%s"
        .formatted(
            shown,
            level,
            Harmless.line(text),
            trace.map(lines -> Harmless.lines(lines).indent(2)).orElse(""));
  }
}
