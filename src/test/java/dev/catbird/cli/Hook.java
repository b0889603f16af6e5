package dev.catbird.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A webhook on loopback, which refuses the requests to one path for as long as it is told to. */
final class Hook implements AutoCloseable {
  record Call(String path, Headers headers, String body) {}

  final List<Call> accepted = new CopyOnWriteArrayList<>();
  volatile String refused = "";
  private final HttpServer server;

  Hook() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  List<String> bodies(String path) {
    return accepted.stream().filter(call -> call.path().equals(path)).map(Call::body).toList();
  }

  /** Fetches from a server that the test started. */
  static HttpResponse<String> get(String url) throws IOException, InterruptedException {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      boolean refuse = path.equals(refused);
      if (!refuse) {
        accepted.add(new Call(path, exchange.getRequestHeaders(), body));
      }
      exchange.sendResponseHeaders(refuse ? 503 : 204, -1);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
