package dev.catbird.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.codec.Json;
import dev.catbird.http.Handler;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobType;
import dev.catbird.job.Signal;
import dev.catbird.support.PullFixture;
import dev.catbird.support.WebServer;
import dev.catbird.support.WebServer.Kind;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A dashboard on a real server, and a client that follows no redirect. */
abstract class DashboardFixture extends PullFixture {
  static final String MOUNT = "/ops/jobs";
  static final JobType<Json> RAW = QUEUE.jobType("raw", Json.class);
  static final Signal<Boolean> APPROVAL = Signal.named("approval", Boolean.class);
  static final JobType<String> REVIEW = QUEUE.jobType("review", String.class).withSignal(APPROVAL);

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  WebServer server;

  void serve(Access access) {
    serve(Dashboard.create(catbird(), request -> access));
  }

  void serve(Handler dashboard) {
    serve(Kind.JDK, dashboard);
  }

  void serve(Kind kind, Handler dashboard) {
    try {
      // Closing spares each answer of the JDK's server a wait for a delayed acknowledgement.
      Handler closing = request -> dashboard.handle(request).withHeader("Connection", "close");
      server = db.closeLater(WebServer.start(kind, MOUNT, closing));
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  HttpResponse<String> get(String path, String... headers) {
    return send(request(path, headers).build());
  }

  /** The body of a page that must be there. */
  String page(String path) {
    HttpResponse<String> response = get(path);
    assertThat(response.statusCode()).as("%s: %s", path, response.body()).isEqualTo(200);
    return response.body();
  }

  /** Posts as a browser does from the dashboard's own page, and gives the page that follows. */
  String change(String path, String form) {
    HttpResponse<String> response = post(path, form, "Sec-Fetch-Site", "same-origin");
    assertThat(response.statusCode()).as(response.body()).isEqualTo(303);
    return page(target(response));
  }

  HttpResponse<String> post(String path, String form, String... headers) {
    return send(
        request(path, headers)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form))
            .build());
  }

  static String target(HttpResponse<String> redirect) {
    String location = redirect.headers().firstValue("Location").orElseThrow();
    assertThat(location).startsWith(MOUNT + "/");
    return location.substring(MOUNT.length());
  }

  /** The first group of each match. */
  static List<String> matches(String regex, String html) {
    return Pattern.compile(regex).matcher(html).results().map(match -> match.group(1)).toList();
  }

  /** Follows links from the first page, to a few pages of each kind, and gives their bodies. */
  Map<String, String> crawl() {
    Map<String, String> pages = new LinkedHashMap<>();
    Set<String> kinds = new HashSet<>();
    Deque<String> paths = new ArrayDeque<>(List.of("/"));
    while (!paths.isEmpty()) {
      String path = paths.remove();
      pages.put(path, page(path));
      for (String link : matches("(?:href|src)=\"([^#\"][^\"]*)\"", pages.get(path))) {
        assertThat(link).startsWith(MOUNT + "/");
        String next = link.substring(MOUNT.length()).replace("&amp;", "&");
        if (kinds.add(next.replaceAll("=[^&]*", ""))) {
          paths.add(next);
        }
      }
    }
    return pages;
  }

  static JobGraph fanOut(int branches) {
    JobGraph.Builder graph = JobGraph.builder().add("first", TEXT.job("first"));
    String[] names = IntStream.range(0, branches).mapToObj(i -> "b" + i).toArray(String[]::new);
    Arrays.stream(names).forEach(name -> graph.add(name, OTHER.job(name), "first"));
    return graph.add("join", RAW.job(Json.of("1")), names).build();
  }

  private HttpRequest.Builder request(String path, String... headers) {
    HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server.url(MOUNT + path)));
    return headers.length == 0 ? request : request.headers(headers);
  }

  private static HttpResponse<String> send(HttpRequest request) {
    try {
      return CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
