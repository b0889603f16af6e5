package dev.catbird.cli;

import dev.catbird.Catbird;
import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.Dashboard;
import dev.catbird.dashboard.TokenRule;
import java.net.InetSocketAddress;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Serve the dashboard on this machine only, behind a random token.")
final class DashboardCommand extends OperatorCommand implements Runnable {
  private static final String LOOPBACK = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port; 0 takes a free one. Default: 8080.")
  private int port = 8080;

  @Option(names = "--read-only", description = "Let visitors change nothing.")
  private boolean readOnly;

  DashboardCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    if (port < 0 || port > 65_535) {
      throw new Failure(Exit.USAGE, "--port must be from 0 to 65535.");
    }
    connect(this::serve);
  }

  @SuppressWarnings("AddressSelection") // A literal, which the printed URL must match.
  private void serve(Catbird catbird) {
    // Asked so that a missing schema is reported here, and not on every page.
    catbird.oldestPosition();
    TokenRule rule = TokenRule.random(readOnly ? Access.READ_ONLY : Access.FULL);
    try (Listener listener = new Listener(new InetSocketAddress(LOOPBACK, port), "--port")) {
      listener.serve(Dashboard.create(catbird, rule));
      host.stop().expect();
      host.note("Serving " + place() + " until Ctrl-C. Open:");
      String url = "http://" + LOOPBACK + ":" + listener.port() + "/" + rule.query();
      results.print(url, new Fields().with("url", url));
      if (results.isRead()) {
        host.stop().await();
      }
    }
  }
}
