package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.WAITING;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Enqueued;
import dev.catbird.job.Job;
import dev.catbird.job.NewJob;
import dev.catbird.job.Puller;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UniqueKeyTest extends FlowFixture {
  @Test
  void aJobIsMergedIntoATwinOfItsTypeThatHasNotStarted() {
    long first = enqueue(unique("first"));
    assertThat(catbird().enqueueAll(List.of(unique("second"), unique("third"))))
        .containsOnly(new Enqueued(first, true));
    assertThat(enqueue(QUEUE.jobType("other").job().withUniqueKey("k"))).isNotEqualTo(first);
    start(TEXT, this::record);
    awaitEnd(first, COMPLETED);
    awaitEnd(enqueue(unique("after")), COMPLETED);
    assertThat(ran).containsExactly("first", "after");
  }

  @Test
  void aJobIsNotMergedIntoATwinWhoseWorkflowIsBeingCancelled() throws SQLException {
    long twin = enqueue(unique("twin"));
    Connection tx = db.begin();
    catbird().on(tx).cancelWorkflow(twin);
    long next = catbird().on(tx).enqueue(unique("next")).id();
    tx.commit();

    start(TEXT, this::record);

    awaitEnd(next, COMPLETED);
    assertThat(ran).containsExactly("next");
  }

  @Test
  void aJobIsNotMergedIntoATwinThatCameBackWithARequestToCancel() {
    long twin = enqueue(unique("twin"));
    Puller<String> puller = catbird().pull(TEXT);
    List<Job<String>> claimed = puller.claim(1, ofMinutes(1));
    catbird().cancelJob(twin);
    puller.releaseAll(claimed);
    // As if it had been buffered, and had never reached a handler.
    db.execute("UPDATE cb_jobs SET may_have_run = false");

    assertThat(catbird().enqueue(unique("next")).duplicate()).isFalse();
  }

  @Test
  void enqueuesThatRaceMakeOneJob() {
    catbird();
    List<CompletableFuture<Long>> racers =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> enqueue(unique("x")), work -> new Thread(work).start()))
            .limit(6)
            .toList();
    assertThat(racers.stream().map(CompletableFuture::join).distinct()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJobEnqueuedWhileItsTwinRunsGoesAfterIt(boolean twinRetries) {
    startThree(
        TEXT,
        job -> {
          record(job);
          turnstile.hold(job);
          if (twinRetries && ran.size() == 1) {
            throw new IOException("once");
          }
        });
    long twin = enqueue(unique("twin"));
    turnstile.awaitInside(1);
    long next = enqueue(unique("next"));
    assertThat(enqueue(unique("merged"))).isEqualTo(next).isNotEqualTo(twin);
    giveRuntimesATurn();
    assertThat(status(next).state()).isEqualTo(WAITING);
    turnstile.open();
    awaitCompleted(List.of(twin, next));
    assertThat(ran)
        .isEqualTo(twinRetries ? List.of("twin", "twin", "next") : List.of("twin", "next"));
  }

  @Test
  void aConcurrencyKeyIsRefusedBecauseTwinsCouldRunSideBySide() {
    assertThatThrownBy(() -> unique("x").withConcurrencyKey("tenant"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("beside its twin");
  }

  @Test
  void aTwinThatHasFailedHoldsNothingUp() {
    start(
        TEXT,
        job -> {
          if (job.payload().equals("bad")) {
            throw new PermanentFailureException("bad");
          }
        });
    awaitEnd(enqueue(unique("bad")), FAILED);
    awaitEnd(enqueue(unique("good")), COMPLETED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTwinDoesNotStartBeforeTheTransactionThatMergedIntoItEnds(boolean commits)
      throws SQLException {
    long twin = enqueue(unique("twin"));
    Connection tx = db.begin();
    assertThat(catbird().on(tx).enqueue(unique("merged"))).isEqualTo(new Enqueued(twin, true));
    start(TEXT, this::record);
    awaitEnd(enqueue(TEXT.job("bystander").withUniqueKey("other")), COMPLETED);
    giveRuntimesATurn();
    assertThat(ran).containsExactly("bystander");
    if (commits) {
      tx.commit();
    } else {
      tx.rollback();
    }
    awaitEnd(twin, COMPLETED);
  }

  @Test
  void aJobIsNotMergedIntoATwinThatCanOnlyExpire() {
    enqueue(unique("stale").withTimeToLive(ofMinutes(1)));
    db.advanceClock(ofMinutes(2));
    long fresh = enqueue(unique("fresh"));
    start(TEXT, this::record);
    awaitEnd(fresh, COMPLETED);
    assertThat(ran).containsExactly("fresh");
  }

  private static NewJob<String> unique(String payload) {
    return TEXT.job(payload).withUniqueKey("k");
  }
}
