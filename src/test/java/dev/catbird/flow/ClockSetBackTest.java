package dev.catbird.flow;

import static dev.catbird.job.JobState.COMPLETED;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.JobType;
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
