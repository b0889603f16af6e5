package dev.catbird.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.catbird.CatbirdRuntime;
import dev.catbird.stream.Subscription;
import dev.catbird.support.TcpProxy;
import dev.catbird.support.Wait;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class GaugesTest extends MetricsFixture {
  @Test
  void aQueuesGaugesComeAndGoWithIt() {
    metrics.monitor(measured);
    measured.enqueue(SEND.job("late").withDueAt(db.now().minusSeconds(100)));
    measured.enqueue(SEND.job("later").withDelay(Duration.ofHours(1)));
    measured.pause(MAIL);

    awaitValue(1, "queue.paused", "schema", db.schema(), "queue", "mail");
    awaitValue(1, "queue.jobs", "state", "ready");
    awaitValue(1, "queue.jobs", "state", "scheduled");
    awaitValue(0, "queue.processes");
    Wait.untilAsserted(() -> assertThat(value("queue.lag")).isBetween(100.0, 200.0));

    measured.dropQueue(MAIL);
    Wait.until(() -> !registry.scrape().contains("catbird_queue_"));
  }

  @Test
  void aSubscriptionsLagGrowsWhileNoRuntimeRuns() {
    metrics.monitor(measured);
    CatbirdRuntime runtime =
        db.start(runtime().consume(Subscription.fromOldest("reader", "#"), messages -> {}));
    awaitValue(1, "subscription.held", "subscription", "reader");
    runtime.close();

    measured.publish("news", 1);
    measured.publish("news", 2);

    awaitValue(2, "subscription.lag", "subscription", "reader");
    awaitValue(0, "subscription.held");
    awaitValue(2, "stream.position");
  }

  @Test
  void theHealthOfEveryCatbirdOnASchemaIsShown() {
    metrics.monitor(measured);
    metrics.monitor(measured);
    metrics.monitor(db.catbird());
    db.execute("ALTER TABLE cb_workflows RENAME TO mislaid");
    db.start(runtime().handle(SEND, job -> {}));
    db.start(db.catbird().runtime()).pause();

    assertThat(value("runtimes", "state", "running")).isOne();
    assertThat(value("runtimes", "state", "paused")).isOne();
    Wait.until(() -> value("loops.failing") > 0 && value("errors", "part", "retention") > 0);
    db.execute("ALTER TABLE mislaid RENAME TO cb_workflows");
    awaitValue(0, "loops.failing");
  }

  @Test
  void aScrapeAnswersWhileTheDatabaseHangsAndShowsNoOldValue() {
    TcpProxy proxy = db.closeLater(new TcpProxy());
    metrics.monitor(db.newCatbird(db.newPool(pool -> pool.setJdbcUrl(proxy.jdbcUrl()))));
    measured.enqueue(SEND, "x");
    awaitValue(1, "queue.jobs", "state", "ready");

    proxy.freeze();
    Wait.until(() -> registry.scrape().contains("state=\"ready\"} NaN"));
    assertThat(value("monitor.age")).isGreaterThan(0.2);

    proxy.restore();
    awaitValue(1, "queue.jobs", "state", "ready");
  }

  @Test
  void closingRemovesTheGauges() {
    metrics.monitor(measured);
    awaitValue(0, "stream.position");

    metrics.close();

    assertThat(registry.scrape()).doesNotContain(db.schema());
    assertThatIllegalStateException().isThrownBy(() -> metrics.monitor(measured));
  }
}
