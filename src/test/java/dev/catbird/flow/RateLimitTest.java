package dev.catbird.flow;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.JobType;
import dev.catbird.job.Limits;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RateLimitTest extends FlowFixture {
  private static final JobType<String> HOURLY =
      text(QUEUE.withConcurrency(2).withRateLimit(6, ofHours(1)));

  @Test
  void theLimitIsReachedAndNeverPassedInAnyStretchOfItsPeriod() {
    startThree(HOURLY, this::record);
    awaitCompleted(enqueue(2, i -> HOURLY.job("early")));
    db.advanceClock(ofMinutes(30));
    enqueue(30, i -> HOURLY.job("late"));
    assertStartsStopAt(6);
    db.advanceClock(ofMinutes(29));
    assertStartsStopAt(6);
    db.advanceClock(ofMinutes(2));
    assertStartsStopAt(8);
    db.advanceClock(ofMinutes(30));
    assertStartsStopAt(12);
  }

  @Test
  void eachAttemptCounts() {
    enqueue(HOURLY.job("x"));
    start(
        HOURLY,
        job -> {
          record(job);
          throw new IOException("down");
        });
    assertStartsStopAt(6);
  }

  @Test
  void neitherARestartNorARaisedLimitForgetsEarlierStarts() {
    enqueue(30, i -> HOURLY.job("x"));
    CatbirdRuntime first = start(HOURLY, this::record);
    assertStartsStopAt(6);
    first.close();
    start(HOURLY, this::record);
    assertStartsStopAt(6);
    catbird().setLimits(QUEUE, Limits.none().withRateLimit(9, ofHours(1)));
    assertStartsStopAt(9);
    catbird().setLimits(QUEUE, Limits.none());
    Wait.until(() -> ran.size() == 30);
  }

  @Test
  void jobsThatAreClaimedAndGivenBackUnstartedUseNoneOfTheRate() {
    JobType<String> type = text(QUEUE.withConcurrency(1).withRateLimit(300, ofHours(1)));
    start(
        type,
        job -> {
          record(job);
          if (job.payload().equals("slow")) {
            turnstile.hold(job);
          }
        });
    // Quick jobs teach the runtime to claim ahead of its one handler.
    enqueue(400, i -> type.job(i == 200 ? "slow" : "quick"));
    turnstile.awaitInside(1);
    Wait.until(() -> claimed() == 1);
    turnstile.open();
    assertStartsStopAt(300);
  }

  private void assertStartsStopAt(int starts) {
    Wait.untilAsserted(() -> assertThat(ran.size()).isGreaterThanOrEqualTo(starts));
    // Each claim that asks the limit locks this row, and so leaves its transaction's id there.
    Set<String> askers = new HashSet<>();
    Wait.until(
        () -> {
          askers.addAll(
              db.query(
                  String.class,
                  "SELECT xmax::text FROM cb_queue_usage WHERE name = ?",
                  QUEUE.name()));
          return askers.size() > 2 || ran.size() > starts;
        });
    assertThat(ran).hasSize(starts);
  }
}
