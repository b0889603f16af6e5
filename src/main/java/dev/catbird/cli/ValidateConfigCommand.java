package dev.catbird.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Check the relay's configuration, and connect to nothing.")
final class ValidateConfigCommand extends RelayCommand implements Runnable {
  @Mixin private final Results results;

  ValidateConfigCommand(Host host) {
    super(host);
    this.results = new Results(host);
  }

  // Without the publishers' addresses, since a webhook's URL may itself be a secret.
  @Override
  public void run() {
    RelayConfig config = config();
    SourceConfig source = config.source();
    List<String> lines = new ArrayList<>();
    lines.add(Harmless.line(path() + " is valid."));
    lines.add(Harmless.line("Source: " + source.describe() + "."));
    lines.add("");
    lines.addAll(
        new Table<PublisherConfig>()
            .column("PUBLISHER", publisher -> publisher.route().name())
            .column("TYPE", publisher -> lower(publisher.type()))
            .column("EVENT TYPES", PublisherConfig::eventTypes)
            .column("WORKERS", publisher -> publisher.delivery().workers())
            .column("RETRIES", publisher -> publisher.delivery().maxRetries())
            .column("HOLDS", publisher -> publisher.delivery().holdAfterDeadLetter())
            .lines(config.publishers()));
    results.print(
        lines,
        new Fields()
            .with("source_type", lower(source.type()))
            .with("source", source.name())
            .with("schema", config.schema())
            .with("dead_letter_table", config.deadLetterTable())
            .with("publishers", config.publishers().stream().map(this::fields).toList())
            .with("metrics_port", config.observability().metricsPort())
            .with("log_level", lower(config.observability().level()))
            .with("log_format", lower(config.observability().format())));
  }

  private Fields fields(PublisherConfig publisher) {
    DeliveryConfig delivery = publisher.delivery();
    return new Fields()
        .with("name", publisher.route().name())
        .with("type", lower(publisher.type()))
        .with("event_types", publisher.eventTypes())
        .with("workers", delivery.workers())
        .with("max_retries", delivery.maxRetries())
        .with("initial_backoff", Times.format(delivery.initialBackoff()))
        .with("max_backoff", Times.format(delivery.maxBackoff()))
        .with("hold_after_dead_letter", delivery.holdAfterDeadLetter());
  }

  private static String lower(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT);
  }
}
