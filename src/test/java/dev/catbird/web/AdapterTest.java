package dev.catbird.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.catbird.http.Handler;
import dev.catbird.http.JdkAdapter;
import dev.catbird.http.Request;
import dev.catbird.http.Response;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.WebServer;
import dev.catbird.support.WebServer.Kind;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdapterTest extends DatabaseFixture {
  private static final Handler PATHS = r -> Response.text(200, r.mountPath() + "|" + r.path());

  private final AtomicReference<Request> seen = new AtomicReference<>();

  @ParameterizedTest
  @EnumSource
  void aHandlerSeesTheWholeRequest(Kind kind) throws Exception {
    WebServer server = serve(kind, "/my ops/é", this::remember);

    Http.send(
        post(server.url("/my%20ops/%C3%A9/jobs/a%20b+c?id=1&q=%C3%A9+%26&id=2&flag"))
            .header("X-Trace", "t")
            .header("Cookie", "xsession=no; session=a=b; theme=dark")
            .POST(BodyPublishers.ofString("id=3&id=4&note=%E2%9C%93+ok")));

    Request request = seen.get();
    assertThat(request.method()).isEqualTo("POST");
    assertThat(request.mountPath()).isEqualTo("/my%20ops/%C3%A9");
    assertThat(request.path()).isEqualTo("/jobs/a b+c");
    assertThat(request.queryValues("id")).containsExactly("1", "2");
    assertThat(request.query("q")).hasValue("é &");
    assertThat(request.query("flag")).hasValue("");
    assertThat(request.query("note")).isEmpty();
    assertThat(request.formValues("id")).containsExactly("3", "4");
    assertThat(request.form("note")).hasValue("✓ ok");
    assertThat(request.form("q")).isEmpty();
    assertThat(request.header("x-TRACE")).hasValue("t");
    assertThat(request.cookie("session")).hasValue("a=b");
    assertThat(request.cookie("other")).isEmpty();
    assertThat(request.principal()).isEmpty();
    assertThat(request.isSecure()).isFalse();
    assertThat(request.unwrap(HttpExchange.class).isPresent()).isEqualTo(kind == Kind.JDK);
    assertThat(request.unwrap(HttpServletRequest.class).isPresent()).isEqualTo(kind != Kind.JDK);
  }

  @ParameterizedTest
  @EnumSource
  void aMountServesItselfAndWhatIsBelowIt(Kind kind) throws Exception {
    WebServer server = serve(kind, "/ops", PATHS);

    assertThat(Http.get(server.url("/ops")).body()).isEqualTo("/ops|/");
    assertThat(Http.get(server.url("/ops/")).body()).isEqualTo("/ops|/");
    assertThat(Http.get(server.url("/opsx")).statusCode()).isEqualTo(404);
    assertThat(Http.get(serve(kind, "", PATHS).url("/a/b")).body()).isEqualTo("|/a/b");
  }

  @ParameterizedTest
  @CsvSource({"/ops/*,/app/ops/a,/app/ops|/a", "/,/app/a/b,/app|/a/b", "/one,/app/one,/app/one|/"})
  void aServletsMountPathHoldsItsContextPath(String mapping, String path, String expected)
      throws Exception {
    WebServer server = db.closeLater(WebServer.tomcat("/app", mapping, PATHS));

    assertThat(Http.get(server.url(path)).body()).isEqualTo(expected);
  }

  @Test
  void thePrincipalIsTheOneThatTheServerAuthenticated() throws Exception {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    db.closeLater((AutoCloseable) () -> server.stop(0));
    JdkAdapter.mount(server, "/", this::remember)
        .setAuthenticator(
            new BasicAuthenticator("ops") {
              @Override
              public boolean checkCredentials(String user, String password) {
                return password.equals("b");
              }
            });
    server.start();

    Http.send(
        Http.to("http://127.0.0.1:" + server.getAddress().getPort())
            .header("Authorization", "Basic YTpi"));

    assertThat(seen.get().principal().orElseThrow().getName()).isEqualTo("ops:a");
  }

  @ParameterizedTest
  @EnumSource
  void aResponseArrivesWithItsStatusHeadersAndBody(Kind kind) throws Exception {
    Response response =
        Response.html(404, "<p>é</p>")
            .withHeader("Set-Cookie", "a=1")
            .withHeader("Set-Cookie", "b=2");
    String url = serve(kind, "", request -> response).url("/");

    HttpResponse<String> got = Http.get(url);
    HttpResponse<String> head = Http.send(Http.to(url).method("HEAD", BodyPublishers.noBody()));

    assertThat(got.statusCode()).isEqualTo(404);
    assertThat(got.body()).isEqualTo("<p>é</p>");
    assertThat(got.headers().allValues("Set-Cookie")).containsExactly("a=1", "b=2");
    assertThat(head.headers().firstValue("Content-Type")).hasValue("text/html;charset=utf-8");
    assertThat(head.body()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aFormPastTheLimitNeverReachesTheHandler(Kind kind) throws Exception {
    String url = serve(kind, "", this::remember).url("/");
    String largest = "a=" + "x".repeat(256 * 1024 - 2);
    byte[] larger = (largest + "xx").getBytes();

    assertThat(Http.send(post(url).POST(BodyPublishers.ofByteArray(larger))).statusCode())
        .isEqualTo(413);
    var chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(larger));
    assertThat(Http.send(post(url).POST(chunked)).body()).contains("256 KiB");
    assertThat(seen).hasValue(null);
    assertThat(Http.send(post(url).POST(BodyPublishers.ofString(largest))).statusCode())
        .isEqualTo(204);
  }

  @ParameterizedTest
  @EnumSource
  void aHandlersExceptionIsNotShownToTheClient(Kind kind) throws Exception {
    Handler failing =
        request -> {
          throw new IllegalStateException("the password");
        };

    HttpResponse<String> response = Http.get(serve(kind, "", failing).url("/"));

    assertThat(response.statusCode()).isEqualTo(500);
    assertThat(response.body()).doesNotContain("password");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a\r\nSet-Cookie: b", "a\n", "a\r", "a\0", "a\u010a"})
  void aHeaderRefusesLineBreaks(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Response.redirect(text));
    assertThatIllegalArgumentException().isThrownBy(() -> Response.empty(200).withHeader(text, ""));
  }

  private Response remember(Request request) {
    seen.set(request);
    return Response.empty(204);
  }

  private WebServer serve(Kind kind, String path, Handler handler) throws Exception {
    return db.closeLater(WebServer.start(kind, path, handler));
  }

  private static HttpRequest.Builder post(String url) {
    return Http.to(url).header("Content-Type", "application/x-www-form-urlencoded");
  }
}
