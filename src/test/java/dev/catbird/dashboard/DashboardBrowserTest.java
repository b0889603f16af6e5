package dev.catbird.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.JobState;
import dev.catbird.job.Schedule;
import dev.catbird.support.Browser;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

@Tag("system")
class DashboardBrowserTest extends DashboardFixture {
  private Browser browser;

  @BeforeEach
  void signIn() {
    TokenRule rule = TokenRule.random(Access.FULL);
    serve(Dashboard.create(catbird(), rule));
    browser = db.closeLater(new Browser());
    open("/" + rule.query());
  }

  @Test
  void anOperatorFindsAndRetriesJobsOnAnyScreen() {
    long ticked = failed(TEXT.job("a").withDeduplicationKey("order-7"));
    long spared = failed(TEXT.job("b"));
    long workflow = catbird().enqueueGraph(fanOut(3)).id();
    catbird().saveSchedule(Schedule.every("sync", Duration.ofHours(1), TEXT.job("c")));
    catbird().publish("order.7.paid", "x".repeat(500));
    assertThat(browser.driver().getCurrentUrl()).doesNotContain("token");

    new Actions(browser.driver()).sendKeys("/", "order-7", Keys.ENTER).perform();
    awaitText("tbody .name", "text #" + ticked);
    browser.find("tbody input").sendKeys(" ");
    assertThat(browser.texts("#pulse")).containsExactly("Held");
    browser.find(".for-ticked [value=retry]").sendKeys(Keys.ENTER);
    awaitText("h1", "Retry 1 job?");
    String confirm = "const b = document.getElementById('confirm'); b.click(); return b.disabled";
    assertThat(browser.driver().executeScript(confirm))
        .as("a second click is barred")
        .isEqualTo(true);
    awaitText("[role=status]", "Retried 1 job.");
    assertThat(Stream.of(ticked, spared).map(this::state))
        .containsExactly(JobState.READY, JobState.FAILED);
    assertThat(browser.driver().getCurrentUrl()).endsWith("/jobs?key=order-7");

    String light = browser.find("body").getCssValue("background-color");
    browser.preferDark(true);
    assertThat(browser.find("body").getCssValue("background-color")).isNotEqualTo(light);
    browser.find("#theme").click();
    browser.resize(360, 700);
    for (String path :
        List.of(
            "/",
            "/queue?name=main",
            "/jobs",
            "/jobs/" + spared,
            "/workflows/" + workflow,
            "/schedules",
            "/stream")) {
      open(path);
      assertThat(
              browser
                  .driver()
                  .executeScript("return document.documentElement.scrollWidth <= innerWidth"))
          .as("%s fits", path)
          .isEqualTo(true);
    }
    assertThat(browser.find("body").getCssValue("background-color")).isEqualTo(light);
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  void theTailIsLiveAndComesBackAfterAnOutage() {
    open("/stream");
    setOffline(true);
    awaitText("#pulse", "Not updating");

    catbird().publish("a", "<img src=x onerror=alert(1)>");
    setOffline(false);

    awaitText("tbody code", "\"<img src=x onerror=alert(1)>\"");
    awaitText("#pulse", "Live");
    assertThat(browser.errors()).noneMatch(error -> error.contains("Content Security Policy"));
  }

  private void open(String path) {
    browser.open(server.url(MOUNT + path));
  }

  private void awaitText(String selector, String text) {
    Wait.untilAsserted(() -> assertThat(browser.texts(selector)).containsExactly(text));
  }

  private void setOffline(boolean offline) {
    browser.driver().executeCdpCommand("Network.enable", Map.of());
    browser
        .driver()
        .executeCdpCommand(
            "Network.emulateNetworkConditions",
            Map.of(
                "offline",
                offline,
                "latency",
                0,
                "downloadThroughput",
                -1,
                "uploadThroughput",
                -1));
  }
}
