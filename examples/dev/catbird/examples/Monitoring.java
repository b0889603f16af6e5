package dev.catbird.examples;

import com.sun.net.httpserver.HttpServer;
import dev.catbird.Catbird;
import dev.catbird.dashboard.Access;
import dev.catbird.dashboard.AccessRule;
import dev.catbird.dashboard.Dashboard;
import dev.catbird.dashboard.Redactor;
import dev.catbird.dashboard.TokenRule;
import dev.catbird.http.JdkAdapter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.Executors;

/** Serves the dashboard on loopback, to whoever has its link. */
public final class Monitoring {
  private Monitoring() {}

  /** Prints the link. Port 0 picks a free one. */
  public static HttpServer serve(Catbird catbird, int port) throws IOException {
    TokenRule rule = TokenRule.random(Access.FULL);
    Dashboard dashboard =
        Dashboard.builder(catbird, rule)
            .withTitle("Demo shop")
            .withRedactor(Redactor.fields("password", "authorization"))
            .build();

    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.setExecutor(Executors.newCachedThreadPool());
    JdkAdapter.mount(server, "/ops", dashboard);
    server.start();
    System.out.println(
        "http://127.0.0.1:" + server.getAddress().getPort() + "/ops/" + rule.query());
    return server;
  }

  /**
   * For a server that has authenticated its visitors: some may change things, the rest may look.
   */
  public static AccessRule byUser(Set<String> operators) {
    return request ->
        request
            .principal()
            .map(user -> operators.contains(user.getName()) ? Access.FULL : Access.READ_ONLY)
            .orElse(Access.NONE);
  }
}
