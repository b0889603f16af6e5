package dev.catbird.cli;

import static picocli.CommandLine.ScopeType.INHERIT;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.Catbird;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command on the installation that {@code --url} and {@code --schema} name. */
abstract class OperatorCommand {
  private static final int POOL_SIZE = 4;

  final Host host;

  @Mixin final Results results;

  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = INHERIT,
      description = "The database, as a postgres:// or JDBC URL. Default: DATABASE_URL.")
  private @Nullable String url;

  @Option(
      names = "--schema",
      paramLabel = "NAME",
      scope = INHERIT,
      description = "The schema of Catbird's tables. Default: catbird.")
  private @Nullable String schema;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      scope = INHERIT,
      description = "trace, debug, info, warn, error or off. Default: error.")
  private Logging.@Nullable Level logLevel;

  OperatorCommand(Host host) {
    this.host = host;
    this.results = new Results(host);
  }

  final String schema() {
    return Objects.requireNonNullElse(schema, "catbird");
  }

  /** Where a change will happen, for a confirmation. */
  final String place() {
    return "schema \"" + schema() + "\" of " + server();
  }

  final void connect(Consumer<Catbird> work) {
    host.logging()
        .configure(Objects.requireNonNullElse(logLevel, Logging.Level.ERROR), Logging.Format.TEXT);
    try (HikariDataSource pool = server().pool(POOL_SIZE);
        Catbird catbird = configure(Catbird.builder(pool)).build()) {
      work.accept(catbird);
    }
  }

  /** A Catbird for the calls that connect to nothing. */
  final Catbird offline() {
    return configure(Catbird.builder(Server.none())).build();
  }

  Catbird.Builder configure(Catbird.Builder builder) {
    return builder.withSchema(schema());
  }

  private Server server() {
    String given = url != null ? url : host.environment().getOrDefault("DATABASE_URL", "");
    if (given.isBlank()) {
      throw new Failure(Exit.USAGE, "No database was named. Pass --url, or set DATABASE_URL.");
    }
    return new Server(given.strip(), host.secrets());
  }
}
