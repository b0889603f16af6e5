package dev.catbird.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.support.ChildJvm;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.Wait;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DashboardDemoTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Test
  void theLinkThatTheDemoPrintsShowsItsWorkload() throws Exception {
    ChildJvm demo = db.closeLater(ChildJvm.start(Watching.class));
    Wait.until(() -> demo.lines().size() >= 2);
    HttpRequest link = HttpRequest.newBuilder(URI.create(demo.lines().get(1))).build();
    HttpClient browser =
        HttpClient.newBuilder()
            .cookieHandler(new CookieManager())
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();

    Wait.untilAsserted(
        () ->
            assertThat(browser.send(link, HttpResponse.BodyHandlers.ofString()).body())
                .contains("Demo shop", "webhooks", "media"));
  }

  /** The demo, as {@code -Ddashboard} starts it. */
  public static final class Watching {
    public static void main(String[] arguments) throws Exception {
      System.setProperty("dashboard", "true");
      Demo.main(arguments);
    }
  }
}
