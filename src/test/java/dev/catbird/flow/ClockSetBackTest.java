package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.CatbirdRuntime;
import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import dev.catbird.support.Wait;
import org.junit.jupiter.api.Test;

/** As when a server boots with its clock hours ahead, and is put right later. */
class ClockSetBackTest extends FlowFixture {
  private static final JobType<String> BRIEF = text(QUEUE.withClaimDuration(ofSeconds(1)));
  private static final String AHEAD =
      "SELECT count(*) FROM cb_workers WHERE expires_at > cb_now() + interval '1 hour'";

  @Test
  void aRuntimeThatSawTheLaterTimeStillTakesOver() {
    CatbirdRuntime survivor = start(BRIEF, this::record);
    awaitEnd(enqueue(BRIEF.job("before")), COMPLETED);
    survivor.pause();
    db.advanceClock(ofHours(-5));

    long id = enqueue(BRIEF.job("after"));
    loseProcess(
        BRIEF,
        () -> {
          survivor.resume();
          awaitEnd(id, COMPLETED);
        });
  }

  @Test
  void aJobThatRunsSinceTheLaterTimeIsWaitedForAndCounted() {
    enqueue(BRIEF.job("before"));
    start(BRIEF, turnstile::hold);
    turnstile.awaitInside(1);
    db.advanceClock(ofHours(-5));

    assertThatThrownBy(() -> catbird().pause(QUEUE, ofMillis(50)))
        .isInstanceOf(AwaitTimeoutException.class);
    catbird().setLimits(QUEUE, Limits.none().withGlobalConcurrency(1));
    catbird().resume(QUEUE);
    enqueue(BRIEF.job("after"));
    giveRuntimesATurn();
    assertThat(claimed()).isEqualTo(1);
  }

  @Test
  void aJobThatWasPulledAtTheLaterTimeIsCounted() {
    enqueue(TEXT.job("before"));
    assertThat(catbird().pull(TEXT).claim(1, ofHours(1))).hasSize(1);
    db.advanceClock(ofHours(-5));

    catbird().setLimits(QUEUE, Limits.none().withGlobalConcurrency(1));
    enqueue(TEXT.job("after"));

    assertThat(catbird().pull(TEXT).claim(1, ofHours(1))).isEmpty();
  }

  @Test
  void aJobThatWasClaimedAtTheLaterTimeIsFreed() {
    long id = enqueue(BRIEF.job("before"));
    loseProcess(
        BRIEF,
        () -> {
          db.advanceClock(ofHours(-5));
          Wait.until(() -> db.queryLong(AHEAD) == 0);
        },
        () -> {
          start(BRIEF, this::record);
          awaitScheduled(id);
          db.advanceClock(ofHours(5));
          awaitEnd(id, COMPLETED);
        });
  }
}
