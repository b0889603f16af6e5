package dev.catbird.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.relay.Relay;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Create what the relay needs in the database. It can be repeated.")
final class SetupCommand extends RelayCommand implements Runnable {
  @Mixin private final Results results;

  @Option(
      names = "--cdc",
      description = "Also check the server for logical replication, and create the publication.")
  private boolean cdc;

  SetupCommand(Host host) {
    super(host);
    this.results = new Results(host);
  }

  @Override
  public void run() {
    RelayConfig config = config();
    boolean configuredForCdc = config.source().type() == SourceConfig.Type.CDC;
    try (HikariDataSource pool = config.pool()) {
      // The configured mode comes last, so that a relay that still polls keeps its trigger.
      if (cdc && !configuredForCdc) {
        setUp(config.relay(pool, true));
      }
      setUp(config.relay(pool));
    }
    results.print(
        "Set up %s. Dead letters will be in %s."
            .formatted(config.source().describe(), config.deadLetterTable()),
        new Fields()
            .with("source", config.source().name())
            .with("schema", config.schema())
            .with("dead_letter_table", config.deadLetterTable())
            .with("cdc", cdc || configuredForCdc));
    if (cdc && !configuredForCdc && results.isRead()) {
      host.note("CDC is ready. To use it, set source.type to cdc and run setup again.");
    }
  }

  private void setUp(Relay.Builder builder) {
    try (Relay relay = builder.build()) {
      Ticker.during(host, "Setting up", relay::setup);
    }
  }
}
