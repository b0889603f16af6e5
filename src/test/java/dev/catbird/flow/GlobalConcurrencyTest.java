package dev.catbird.flow;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.READY;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class GlobalConcurrencyTest extends FlowFixture {
  @Test
  void theLimitIsReachedAndNeverPassedAcrossRuntimes() {
    JobType<String> type = text(QUEUE.withConcurrency(3).withGlobalConcurrency(5));
    startThree(type, turnstile::hold);
    List<Long> ids = enqueue(100, i -> type.job("x"));
    turnstile.awaitInside(5);
    for (int round = 0; round < 10; round++) {
      turnstile.replace(1 + round % 5);
    }
    turnstile.open();
    awaitCompleted(ids);
    assertThat(turnstile.peak()).isEqualTo(5);
  }

  @Test
  void aNewLimitCountsTheJobsThatAreRunningAlready() {
    startThree(TEXT, turnstile::hold);
    enqueue(2, i -> TEXT.job("early"));
    turnstile.awaitInside(2);
    catbird().setLimits(QUEUE, Limits.none().withGlobalConcurrency(3));
    enqueue(10, i -> TEXT.job("late"));
    turnstile.awaitInside(3);
    turnstile.replace(3);
    assertThat(turnstile.peak()).isEqualTo(3);
  }

  @Test
  void aChangedLimitOutlivesARestartUntilItIsReset() {
    JobType<String> type = text(QUEUE.withGlobalConcurrency(4));
    CatbirdRuntime first = start(type, this::record);
    catbird().setLimits(QUEUE, Limits.none().withGlobalConcurrency(2));
    first.close();
    enqueue(20, i -> type.job("x"));
    startThree(type, turnstile::hold);
    turnstile.awaitInside(2);
    turnstile.replace(2);
    assertThat(turnstile.peak()).isEqualTo(2);

    assertThat(catbird().resetLimits(QUEUE)).isTrue();
    turnstile.awaitInside(4);
    turnstile.replace(4);
    assertThat(turnstile.peak()).isEqualTo(4);
    assertThat(catbird().resetLimits(QUEUE)).isFalse();
  }

  @Test
  void aCancelledJobKeepsItsSlotUntilItsHandlerReturns() {
    JobType<String> type = text(QUEUE.withGlobalConcurrency(1));
    CompletableFuture<Void> mayReturn = new CompletableFuture<>();
    db.closeLater(() -> mayReturn.complete(null));
    List<Job<String>> started = new CopyOnWriteArrayList<>();
    startThree(
        type,
        job -> {
          started.add(job);
          mayReturn.join();
        });
    List<Long> ids = enqueue(2, i -> type.job("x"));
    Wait.until(() -> !started.isEmpty());
    assertThat(started.get(0).isCancelled()).isFalse();

    catbird().cancelJob(ids.get(0));
    Wait.until(started.get(0)::isCancelled);
    giveRuntimesATurn();
    assertThat(status(ids.get(1)).state()).isEqualTo(READY);

    mayReturn.complete(null);
    awaitEnd(ids.get(0), CANCELLED);
    awaitEnd(ids.get(1), COMPLETED);
  }

  @Test
  void slotsOfADeadProcessComeBackWithItsJobs() {
    JobType<String> type =
        text(QUEUE.withClaimDuration(ofSeconds(1)).withGlobalConcurrency(1).withKeyConcurrency(1));
    List<Long> ids = enqueue(3, i -> type.job("job " + i).withConcurrencyKey("tenant"));
    loseProcess(
        type,
        () -> {
          start(type, this::record);
          awaitCompleted(ids);
        });
    assertThat(ran).containsExactly("job 0", "job 1", "job 2");
    assertThat(status(ids.get(0)).attempts()).isEqualTo(1);
  }

  @Test
  void aLimitBelowOneIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QUEUE.withGlobalConcurrency(0))
        .withMessageContaining("global concurrency");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QUEUE.withKeyConcurrency(-1))
        .withMessageContaining("per key");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QUEUE.withRateLimit(0, ofSeconds(1)))
        .withMessageContaining("rate limit");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QUEUE.withRateLimit(1, Duration.ZERO))
        .withMessageContaining("period");
  }
}
