package dev.catbird.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.TestDatabase;
import dev.catbird.support.TestServer;
import dev.catbird.support.Wait;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A Catbird whose meters are in a Prometheus registry, which is strict about names and tags. */
abstract class MetricsFixture {
  static final Queue MAIL = Queue.named("mail");
  static final JobType<String> SEND =
      MAIL.jobType("send", String.class).withBackoff(Backoff.fixed(Duration.ZERO));

  final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();
  final CatbirdMetrics metrics = CatbirdMetrics.create(registry, Duration.ofMillis(50));
  @RegisterExtension final TestDatabase db;
  Catbird measured;

  MetricsFixture() {
    this(TestServer.jdbcUrl());
  }

  MetricsFixture(String jdbcUrl) {
    db = new TestDatabase(jdbcUrl);
  }

  @BeforeEach
  void instrument() {
    db.catbird();
    measured = metrics.instrument(Catbird.builder(db.pool()).withSchema(db.schema())).build();
    db.closeLater(measured);
    db.closeLater(metrics);
  }

  RuntimeBuilder runtime() {
    return metrics.instrument(measured.runtime());
  }

  /** A counter's or gauge's value, or a timer's count; -1 if there is no such meter. */
  double value(String name, String... tags) {
    Meter meter = registry.find("catbird." + name).tags(tags).meter();
    if (meter == null) {
      return -1;
    }
    return meter instanceof Timer timer
        ? timer.count()
        : meter.measure().iterator().next().getValue();
  }

  void awaitValue(double expected, String name, String... tags) {
    Wait.untilAsserted(
        () ->
            assertThat(value(name, tags))
                .as("%s %s", name, String.join(" ", tags))
                .isEqualTo(expected));
  }
}
