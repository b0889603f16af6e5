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
  void theLinkThatTheDemoPrintsShowsItsWorkloadAndExitingCleansUp() throws Exception {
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

    demo.proceed();
    assertThat(demo.awaitExit()).isZero();
    String schema = demo.lines().get(0).replaceFirst(".* in schema (\\w+).*", "$1");
    assertThat(schema).startsWith("catbird_");
    assertThat(db.queryLong("SELECT count(*) FROM pg_namespace WHERE nspname = ?", schema))
        .isZero();
  }

  /** The demo, as {@code -Ddashboard} starts it. It exits when told to, as on Ctrl-C. */
  public static final class Watching {
    public static void main(String[] arguments) throws Exception {
      System.setProperty("dashboard", "true");
      new Thread(
              () -> {
                ChildJvm.awaitProceed();
                System.exit(0);
              })
          .start();
      Demo.main(arguments);
    }
  }
}
