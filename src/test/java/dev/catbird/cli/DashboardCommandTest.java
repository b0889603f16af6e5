package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

class DashboardCommandTest extends OperatorFixture {
  @Test
  void onlyThePrintedUrlOpensIt() throws Exception {
    enqueue();
    try (Shell.Running dashboard = shell.start(onSchema("dashboard", "--port=0"))) {
      String url = dashboard.await("(http://127\\.0\\.0\\.1:\\d+/\\?token=\\w+)\\R");

      HttpResponse<String> page =
          HttpClient.newBuilder()
              .cookieHandler(new CookieManager())
              .followRedirects(HttpClient.Redirect.NORMAL)
              .build()
              .send(
                  HttpRequest.newBuilder(URI.create(url)).build(),
                  HttpResponse.BodyHandlers.ofString());

      assertThat(page.statusCode()).isEqualTo(200);
      assertThat(page.body()).contains("mail");
      assertThat(Hook.get(url + "0").statusCode()).isEqualTo(403);
      assertThat(Hook.get(url.replaceFirst("\\?.*", "")).statusCode()).isEqualTo(403);
    }
  }

  @Test
  void missingSchemaIsReportedBeforeAnythingIsServed() {
    run("dashboard", "--port=0").failed(Exit.SCHEMA);
  }
}
