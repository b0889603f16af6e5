package dev.catbird.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsExchange;
import dev.catbird.error.internal.Require;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Mounts a {@link Handler} on the JDK's own server. */
public final class JdkAdapter {
  private final String mountPath;
  private final String encodedMountPath;
  private final Handler handler;
  private final JdkLeakWarning leak = new JdkLeakWarning();

  private JdkAdapter(String mountPath, Handler handler) {
    this.mountPath = mountPath;
    this.encodedMountPath = Request.Target.encode(mountPath);
    this.handler = handler;
  }

  /**
   * Serves a path and all below it. Give the server an executor: without one, it handles one
   * request at a time. To serve event streams on JDK 17, set {@code sun.net.httpserver.maxRspTime}:
   * that server otherwise never forgets the connection of a client that has gone.
   *
   * @param path such as "/" or "/ops/jobs", not percent-encoded
   * @return the context, on which filters and an authenticator can be set
   */
  public static HttpContext mount(HttpServer server, String path, Handler handler) {
    if (!Require.name("The mount path", path).startsWith("/")) {
      throw new IllegalArgumentException("The mount path \"" + path + "\" must start with \"/\".");
    }
    String mountPath = path.replaceFirst("/+$", "");
    JdkAdapter adapter = new JdkAdapter(mountPath, Require.present("The handler", handler));
    return server.createContext(mountPath.isEmpty() ? "/" : mountPath, adapter::serve);
  }

  private void serve(HttpExchange exchange) throws IOException {
    Response response = Dispatch.answer(handler, () -> read(exchange));
    response.headers().forEach(h -> exchange.getResponseHeaders().add(h.getKey(), h.getValue()));
    boolean head = exchange.getRequestMethod().equals("HEAD");
    Response.Events events = response.stream();
    if (events != null && !head) {
      leak.logIfDue();
      exchange.sendResponseHeaders(response.status(), 0);
      new JdkOutlet(exchange, leak).stream().open(events);
      return;
    }
    try (exchange) {
      if (head || response.body().length == 0) {
        exchange.sendResponseHeaders(response.status(), -1);
      } else {
        exchange.sendResponseHeaders(response.status(), response.body().length);
        exchange.getResponseBody().write(response.body());
      }
    }
  }

  private Request read(HttpExchange exchange) throws IOException, Refusal {
    String path = exchange.getRequestURI().getPath();
    // The server matches by prefix, and so hands "/jobsite" to the context "/jobs".
    if (!(path + "/").startsWith(mountPath + "/")) {
      throw new Refusal(404, "Not found.");
    }
    Map<String, List<String>> headers = new HashMap<>();
    exchange
        .getRequestHeaders()
        .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), List.copyOf(values)));
    return new Request(
        exchange.getRequestMethod(),
        new Request.Target(
            encodedMountPath,
            path.substring(mountPath.length()),
            Fields.decode(exchange.getRequestURI().getRawQuery())),
        form(exchange),
        new Fields(headers),
        new Request.Client(exchange.getPrincipal(), exchange instanceof HttpsExchange, exchange));
  }

  private static Fields form(HttpExchange exchange) throws IOException, Refusal {
    String type = exchange.getRequestHeaders().getFirst("Content-Type");
    if (!Fields.isForm(exchange.getRequestMethod(), type)) {
      return Fields.NONE;
    }
    byte[] body = exchange.getRequestBody().readNBytes(Fields.MAX_FORM_BYTES + 1);
    Fields.requireFormSize(body.length);
    return Fields.decode(new String(body, UTF_8));
  }
}
