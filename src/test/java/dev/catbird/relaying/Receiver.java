package dev.catbird.relaying;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A webhook's receiver on loopback, which keeps its port when it is stopped. */
final class Receiver implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Request(String path, Headers headers, String body, JsonNode json) {
    Arrival arrival() {
      return new Arrival(
          json.get("event_id").asText(),
          json.get("aggregate_id").asText(),
          json.get("payload").path("n").asInt());
    }
  }

  /** Answers with a status, or with 0 if it has sent its own answer. */
  interface Rule {
    int answer(Request request, HttpExchange exchange) throws Exception;
  }

  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final Queue<Arrival> accepted = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile Rule rule = (request, exchange) -> 204;
  private HttpServer server;
  private int port;

  Receiver() throws IOException {
    start();
  }

  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    server.createContext("/", this::receive);
    server.setExecutor(threads);
    server.start();
    port = server.getAddress().getPort();
  }

  /** Cuts all connections, also in the middle of a request. */
  void stop() {
    server.stop(0);
  }

  String url() {
    return "http://127.0.0.1:" + port + "/events";
  }

  void answer(Rule rule) {
    this.rule = rule;
  }

  List<Request> requests() {
    return List.copyOf(requests);
  }

  List<Arrival> accepted() {
    return List.copyOf(accepted);
  }

  @Override
  public void close() {
    stop();
    threads.shutdownNow();
  }

  private void receive(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      Request request =
          new Request(
              exchange.getRequestURI().getPath(),
              exchange.getRequestHeaders(),
              body,
              JSON.readTree(body));
      requests.add(request);
      int status = rule.answer(request, exchange);
      if (status / 100 == 2) {
        accepted.add(request.arrival());
      }
      if (status != 0) {
        exchange.sendResponseHeaders(status, -1);
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
