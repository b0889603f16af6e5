package dev.catbird.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.relay.Relay;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command on the relay that {@code --config} describes. */
abstract class RelayCommand {
  final Host host;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      scope = INHERIT,
      description = "The relay's configuration. Default: config.yaml.")
  private @Nullable Path path;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      scope = INHERIT,
      description = "trace, debug, info, warn, error or off.")
  private Logging.@Nullable Level logLevel;

  RelayCommand(Host host) {
    this.host = host;
  }

  final Path path() {
    return Objects.requireNonNullElse(path, Path.of("config.yaml"));
  }

  /** Parses the file, with a quiet log, as suits a command that prints a result. */
  final Setting file() {
    startLog(Logging.Level.ERROR, Logging.Format.TEXT);
    return new ConfigFile(path(), host.environment()).read();
  }

  final RelayConfig config() {
    return RelayConfig.read(file(), host.secrets());
  }

  /** Logs at this level, unless {@code --log-level} says otherwise. */
  final void startLog(Logging.Level level, Logging.Format format) {
    host.logging().configure(Objects.requireNonNullElse(logLevel, level), format);
  }

  /** Works with the relay without starting it. */
  final void connect(Consumer<Relay> work) {
    RelayConfig config = config();
    try (HikariDataSource pool = config.pool();
        Relay relay = config.relay(pool).build()) {
      work.accept(relay);
    }
  }
}
