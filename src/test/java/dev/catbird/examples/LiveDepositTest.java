package dev.catbird.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.examples.Deposits.Decision;
import dev.catbird.job.JobState;
import dev.catbird.support.Browser;
import dev.catbird.support.DatabaseFixture;
import dev.catbird.support.Wait;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("system")
class LiveDepositTest extends DatabaseFixture {
  private static final byte[] SECRET = new byte[32];

  private Browser browser;

  @Test
  void thePageFollowsItsWorkflowAcrossRestartsAndSendsItsSignal() throws Exception {
    browser = db.closeLater(new Browser());
    LiveDeposit first = start(SECRET, 0);
    int port = first.port();
    long approved = deposit(first);
    assertThat(browser.texts("li span")).containsOnly("Waiting");

    first.startWorkers();
    awaitSteps("214 pages", "Clean", "Your decision", "Waiting");
    browser.screenshot("deposit-review");
    browser.find("button[value=Approve]").click();
    awaitSteps("214 pages", "Clean", "Approved", "Published");
    assertThat(browser.texts("button")).isEmpty();
    assertThat(catbird().awaitWorkflow(approved, Wait.LIMIT).state()).isEqualTo(JobState.COMPLETED);
    assertThat(browser.errors()).isEmpty();

    // The workflow ends while the page has no server, and the page is not loaded again.
    long rejected = deposit(first);
    awaitSteps("214 pages", "Clean", "Your decision", "Waiting");
    browser.driver().executeScript("document.querySelector('main').id = 'same'");
    first.close();
    awaitState("connecting");
    catbird().signal(rejected, Deposits.DECISION, new Decision(false));
    catbird().awaitWorkflow(rejected, Wait.LIMIT);
    LiveDeposit second = start(SECRET, port);
    awaitSteps("214 pages", "Clean", "Rejected", "Archived");
    assertThat(browser.texts("#same")).hasSize(1);
    browser.preferDark(true);
    browser.resize(375, 600);
    browser.screenshot("deposit-phone");

    // A token that is no longer accepted makes the page fetch its content, and a new token.
    second.close();
    start("another secret, of 32 bytes or more".getBytes(), port);
    Wait.until(() -> browser.texts("#same").isEmpty());
    awaitSteps("214 pages", "Clean", "Rejected", "Archived");
  }

  private LiveDeposit start(byte[] secret, int port) throws Exception {
    return db.closeLater(new LiveDeposit(catbird(), secret, port, Duration.ZERO));
  }

  private long deposit(LiveDeposit application) {
    browser.open(application.url());
    browser.find("button").click();
    awaitState("live");
    return Long.parseLong(browser.driver().getCurrentUrl().replaceAll(".*/", ""));
  }

  private void awaitState(String state) {
    Wait.until(() -> !browser.texts("[data-wire-state=" + state + "]").isEmpty());
  }

  private void awaitSteps(String... texts) {
    Wait.untilAsserted(() -> assertThat(browser.texts("li span")).containsExactly(texts));
  }
}
