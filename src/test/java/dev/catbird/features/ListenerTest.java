package dev.catbird.features;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.RUNNING;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Backoff;
import dev.catbird.job.Job;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.RuntimeListener;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ListenerTest extends FeatureTest {
  private final Recorder events = new Recorder();

  @Test
  void aListenerHearsEachAttemptAndItsOutcome() {
    JobType<String> type = TEXT.withMaxAttempts(2).withBackoff(Backoff.fixed(ofMillis(10)));
    db.start(catbird().runtime().withListener(events).handle(type, FeatureTest::alwaysFail));
    enqueue("x");
    events.awaitExactly(
        "started 1",
        "retry 1 in PT0.01S: attempt 1 broke",
        "started 2",
        "failed 2: attempt 2 broke");
  }

  @Test
  void aCompletionIsReportedOnceCommittedWithTheHandlersTime() {
    record Heard(JobState state, Duration took) {}
    CompletableFuture<Heard> heard = new CompletableFuture<>();
    RuntimeListener listener =
        new RuntimeListener() {
          @Override
          public void onCompleted(Job<?> job, Duration took) {
            heard.complete(new Heard(status(job.id()).state(), took));
          }
        };
    Gate gate = new Gate();
    db.start(catbird().runtime().withListener(listener).handle(TEXT, job -> gate.pass()));

    long beforeHandler = System.nanoTime();
    long id = enqueue("x");
    gate.awaitArrivals(1);
    long inHandler = System.nanoTime();
    assertThat(status(id).state()).isEqualTo(RUNNING);
    Duration least = Duration.ofNanos(System.nanoTime() - inHandler);
    gate.open();

    assertThat(heard.join().state()).isEqualTo(COMPLETED);
    assertThat(heard.join().took())
        .isBetween(least, Duration.ofNanos(System.nanoTime() - beforeHandler));
  }

  @Test
  void aListenerThatThrowsIsLoggedOnceAndChangesNothing() {
    RuntimeListener broken =
        new RuntimeListener() {
          @Override
          public void onStarted(Job<?> job) {
            throw new AssertionError();
          }

          @Override
          public void onCompleted(Job<?> job, Duration took) {
            throw new IllegalStateException();
          }
        };
    db.start(catbird().runtime().withListener(broken).withListener(events).handle(TEXT, job -> {}));
    enqueue("x");

    events.awaitExactly("started 1", "completed 1");
    assertThat(db.logs().warnings()).singleElement().asString().contains("A listener threw");
  }

  @Test
  void aListenerHearsOfTheRuntimesOwnErrors() {
    catbird();
    db.execute("ALTER TABLE cb_workflows RENAME TO mislaid");
    db.start(catbird().runtime().withListener(events).handle(TEXT, job -> {}));
    events.awaitEvent(
        "error in retention: PostgreSQL answered: relation \"%s.cb_workflows\" does not exist (SQLSTATE 42P01)"
            .formatted(db.schema()));
  }
}
