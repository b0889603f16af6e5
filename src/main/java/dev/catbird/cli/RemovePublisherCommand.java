package dev.catbird.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Stop keeping events for a publisher that is no longer configured.")
final class RemovePublisherCommand extends RelayCommand implements Runnable {
  @Mixin private final Results results;
  @Mixin private Confirmation confirmation = new Confirmation();

  @Parameters(paramLabel = "NAME", description = "The name that the publisher had.")
  private String name = "";

  RemovePublisherCommand(Host host) {
    super(host);
    this.results = new Results(host);
  }

  @Override
  public void run() {
    connect(
        relay -> {
          confirmation.require(
              host, "delete the waiting events and dead letters of publisher \"" + name + "\"");
          if (!Ticker.during(host, () -> "Removing", () -> relay.removePublisher(name))) {
            throw new Failure(
                Exit.NOT_FOUND, "This source keeps nothing for a publisher \"" + name + "\".");
          }
          results.changed("Publisher", name, "removed", true);
        });
  }
}
