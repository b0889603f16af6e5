package dev.catbird.bench;

import com.sun.net.httpserver.HttpServer;
import dev.catbird.http.Handler;
import dev.catbird.http.JdkAdapter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A handler on the JDK's server, on loopback, and a client for it. */
final class LocalSite implements AutoCloseable {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);

  LocalSite(Handler handler) throws IOException {
    server.setExecutor(threads);
    JdkAdapter.mount(server, "/", handler);
    server.start();
  }

  String get(String path) throws IOException, InterruptedException {
    URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
    HttpResponse<String> response =
        client.send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IllegalStateException(path + " was answered with " + response.statusCode());
    }
    return response.body();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
