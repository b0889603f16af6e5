package dev.catbird.features;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeHealth;
import dev.catbird.RuntimeHealth.Failure;
import dev.catbird.RuntimeHealth.State;
import dev.catbird.job.JobState;
import dev.catbird.support.TestServer;
import dev.catbird.support.Wait;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class HealthTest extends FeatureTest {
  @Test
  void theStateFollowsTheRuntimesLife() {
    Gate gate = new Gate();
    CatbirdRuntime runtime = start(TEXT, job -> gate.pass());
    assertThat(runtime.health().state()).isEqualTo(State.RUNNING);
    assertThat(catbird().runtimes()).containsExactly(runtime);
    runtime.pause();
    assertThat(runtime.health())
        .returns(State.PAUSED, RuntimeHealth::state)
        .matches(RuntimeHealth::isRunning);
    runtime.resume();
    enqueue("x");
    gate.awaitArrivals(1);

    CompletableFuture<Void> closed = CompletableFuture.runAsync(runtime::close);
    Wait.until(() -> runtime.health().state() == State.STOPPING);
    assertThat(runtime.health().isHealthy()).isFalse();
    gate.open();
    closed.join();

    assertThat(runtime.health().state()).isEqualTo(State.STOPPED);
    assertThat(catbird().runtimes()).isEmpty();
  }

  @Test
  void aFailingLoopIsNamedUntilItRecovers() {
    catbird();
    Instant before = Instant.now();
    db.execute("ALTER TABLE cb_workflows RENAME TO mislaid");
    CatbirdRuntime runtime = db.start(catbird().runtime().handle(TEXT, job -> {}));

    Wait.until(() -> failure(runtime, "retention").isPresent());
    assertThat(runtime.health().isHealthy()).isFalse();
    Failure failure = failure(runtime, "retention").orElseThrow();
    assertThat(failure.reason()).contains("cb_workflows\" does not exist");
    assertThat(failure.since()).isBetween(before, Instant.now());

    db.execute("ALTER TABLE mislaid RENAME TO cb_workflows");
    Wait.until(() -> runtime.health().isHealthy());
  }

  @Test
  void aReasonHoldsNoUrlAndItsTimeStaysThatOfTheFirstError() {
    catbird();
    DriverManagerDataSource source = new DriverManagerDataSource(TestServer.jdbcUrl());
    Catbird catbird = db.newCatbird(source);
    CatbirdRuntime runtime = db.start(catbird.runtime().handle(TEXT, job -> {}));

    // The JDK's error for a URL that no driver takes quotes that URL.
    source.setUrl("jdbc:none:db?password=hunter2");
    Wait.until(() -> failure(runtime, "scout").isPresent());
    Failure first = failure(runtime, "scout").orElseThrow();
    assertThat(first.reason()).endsWith("No suitable driver found for (a URL)");

    source.setUrl("other");
    Wait.until(() -> failure(runtime, "scout").orElseThrow().reason().endsWith("other"));
    assertThat(failure(runtime, "scout").orElseThrow().since()).isEqualTo(first.since());
  }

  @Test
  void aFailingHandlerLeavesTheRuntimeHealthy() {
    CatbirdRuntime runtime = start(TEXT.withMaxAttempts(1), FeatureTest::alwaysFail);
    assertThat(awaitEnd(enqueue("x")).state()).isEqualTo(JobState.FAILED);
    assertThat(runtime.health().isHealthy()).isTrue();
  }

  private static Optional<Failure> failure(CatbirdRuntime runtime, String part) {
    return runtime.health().failures().stream().filter(f -> f.part().equals(part)).findFirst();
  }
}
