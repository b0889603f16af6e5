package dev.catbird.cli;

import java.util.List;
import java.util.Optional;

/** The {@code observability} section. Without a port, nothing listens. */
record ObservabilityConfig(
    Optional<Integer> metricsPort, String metricsHost, Logging.Level level, Logging.Format format) {
  static final List<String> KEYS =
      List.of("metrics_port", "metrics_host", "log_level", "log_format");

  static ObservabilityConfig read(Section keys) {
    return new ObservabilityConfig(
        keys.optional("metrics_port").map(port -> port.number(0, 65_535)),
        keys.optional("metrics_host").map(Setting::text).orElse("0.0.0.0"),
        keys.optional("log_level")
            .map(level -> level.oneOf(Logging.Level.class))
            .orElse(Logging.Level.INFO),
        format(keys.optional("log_format")));
  }

  /** Reads nothing else of the file, so that an error anywhere else can be told in this format. */
  static Logging.Format formatOf(Setting file) {
    return format(
        Optional.ofNullable(file.entries().get("observability"))
            .map(section -> section.entries().get("log_format")));
  }

  private static Logging.Format format(Optional<Setting> given) {
    return given.map(format -> format.oneOf(Logging.Format.class)).orElse(Logging.Format.TEXT);
  }
}
