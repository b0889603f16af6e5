package dev.catbird.cli;

import com.sun.net.httpserver.HttpServer;
import dev.catbird.http.Handler;
import dev.catbird.http.JdkAdapter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP server for one handler. It holds its port from the start, and answers once served. */
final class Listener implements AutoCloseable {
  private static final int THREADS = 32;

  private final HttpServer server;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

  /**
   * Takes the port, where 0 is any free one.
   *
   * @param setting what the user changes to get another port
   */
  Listener(InetSocketAddress address, String setting) {
    try {
      this.server = HttpServer.create(address, 0);
    } catch (IOException e) {
      throw new Failure(
          Exit.FAILED,
          "Cannot listen on %s:%d: %s. Change %s."
              .formatted(address.getHostString(), address.getPort(), e.getMessage(), setting));
    }
    server.setExecutor(threads);
    // A server that never started keeps its port when it is stopped.
    server.start();
  }

  void serve(Handler handler) {
    JdkAdapter.mount(server, "/", handler);
  }

  int port() {
    return server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
