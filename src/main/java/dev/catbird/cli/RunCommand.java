package dev.catbird.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.catbird.relay.Relay;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

@Command(description = "Run the relay until SIGTERM or Ctrl-C.")
final class RunCommand extends RelayCommand implements Runnable {
  private Logging.Format format = Logging.Format.TEXT;

  RunCommand(Host host) {
    super(host);
  }

  /** Whether the file, as far as it could be read, asks for a log in JSON. */
  boolean logsJson() {
    return format == Logging.Format.JSON;
  }

  @Override
  public void run() {
    Setting file = file();
    format = ObservabilityConfig.formatOf(file);
    RelayConfig config = RelayConfig.read(file, host.secrets());
    startLog(config.observability().level(), format);
    Logger log = LoggerFactory.getLogger(RunCommand.class);
    // The port is taken first, so that failing to get it interrupts no delivery.
    try (Monitor monitor = new Monitor(config.observability());
        HikariDataSource pool = config.pool();
        Relay relay = monitor.instrument(config.relay(pool)).build()) {
      host.stop().expect();
      relay.start();
      monitor.watch(relay);
      log.info(
          "Relaying from {} to {}.",
          config.source().describe(),
          Table.cell(config.publishers().stream().map(to -> to.route().name()).toList()));
      monitor.port().ifPresent(port -> log.info("Serving /metrics and /health on port {}.", port));
      host.stop().await();
      log.info("Stopping: deliveries under way get up to 25 seconds.");
      monitor.unwatch();
    }
    log.info("Stopped.");
  }
}
