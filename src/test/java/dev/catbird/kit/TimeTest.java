package dev.catbird.kit;

import static dev.catbird.testing.Ending.COMPLETED;
import static dev.catbird.testing.Ending.RETRYING;
import static dev.catbird.testing.Ending.SNOOZED;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.catbird.job.Backoff;
import dev.catbird.job.JobState;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.job.Signal;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TimeTest extends KitFixture {
  private static final Instant START = Instant.parse("2020-03-27T12:00:00Z");

  private final List<Duration> times = new ArrayList<>();

  @BeforeEach
  void setClock() {
    kit.clock().set(START);
  }

  @Test
  void aDelayEndsToTheMillisecond() {
    kit.start(catbird.runtime().handle(TASK, job -> noteTime()));
    catbird.enqueue(TASK.job("x").withDelay(ofMinutes(5)));

    assertThat(kit.advance(ofMinutes(5).minusMillis(1)).attempts()).isEmpty();
    assertThat(kit.advance(ofMillis(1)).endings(TASK)).containsExactly(COMPLETED);
  }

  @Test
  void oneAdvanceStopsAtEachBackoffAndSnooze() {
    JobType<String> flaky = TASK.withBackoff(Backoff.fixed(ofMinutes(10)));
    kit.start(
        catbird
            .runtime()
            .handle(
                flaky,
                job -> {
                  noteTime();
                  if (times.size() < 3) {
                    throw times.size() == 1 ? new IOException() : job.snooze(ofHours(2));
                  }
                }));
    catbird.enqueue(flaky, "x");

    assertThat(kit.advance(ofDays(1)).endings(flaky)).containsExactly(RETRYING, SNOOZED, COMPLETED);
    assertThat(times).containsExactly(Duration.ZERO, ofMinutes(10), ofMinutes(130));
    assertThat(kit.clock().instant()).isEqualTo(START.plus(ofDays(1)));
  }

  @Test
  void signalDeadlinesExpiryAndDelayedKeysFallDueInTurn() {
    Signal<String> answer = Signal.named("answer", String.class);
    JobType<String> asking = WORK.jobType("asking", String.class).withSignal(answer, ofHours(3));
    kit.start(
        catbird
            .runtime()
            .queue(WORK.withKeyConcurrency(1))
            .handle(TASK, job -> noteTime())
            .handle(
                asking,
                job -> {
                  noteTime();
                  ran.add(job.signalIfReceived(answer).orElse("none"));
                }));
    long answered = catbird.enqueue(asking, "x").id();
    catbird.enqueue(asking, "y");
    catbird.enqueue(TASK.job("x").withOrderingKey("k").withDelay(ofHours(4)));
    catbird.enqueue(TASK.job("x").withConcurrencyKey("k").withDelay(ofHours(5)));
    long expiring = catbird.enqueue(OTHER.job("x").withTimeToLive(ofHours(2))).id();

    kit.advance(ofHours(1));
    catbird.signal(answered, answer, "yes");
    kit.advance(ofDays(1));

    assertThat(ran).containsExactly("yes", "none");
    assertThat(times).containsExactly(ofHours(1), ofHours(3), ofHours(4), ofHours(5));
    assertThat(state(expiring)).isEqualTo(JobState.EXPIRED);
    assertThat(kit.jobs(OTHER).get(0).endedAt()).contains(START.plus(ofHours(2)));
  }

  @Test
  void advancingGivesEveryTickAndSkippingMissesThem() {
    Schedule daily =
        Schedule.cron("daily", "0 9 * * *", ZoneId.of("Europe/Brussels"), TASK.job("x"));
    kit.start(
        catbird
            .runtime()
            .schedule(daily)
            .handle(TASK, job -> ran.add(job.tick().orElseThrow() + "")));

    kit.advanceTo(Instant.parse("2020-03-29T07:00:00Z"));
    kit.clock().skip(ofDays(3));
    kit.runDue();

    assertThat(ran)
        .containsExactly("2020-03-28T08:00:00Z", "2020-03-29T07:00:00Z", "2020-04-01T07:00:00Z");
  }

  @Test
  void aRateLimitLiftsWithTheClock() {
    JobType<String> limited =
        Queue.named("limited").withRateLimit(2, ofHours(1)).jobType("limited", String.class);
    kit.start(catbird.runtime().handle(limited, job -> noteTime()));
    List.of("a", "b", "c", "d", "e").forEach(text -> catbird.enqueue(limited, text));

    kit.advance(ofDays(1));

    assertThat(times).map(Duration::toMinutes).containsExactly(0L, 0L, 60L, 60L, 120L);
  }

  @Test
  void aConsumersBackoffPassesWithTheClock() {
    Subscription slow = Subscription.fromNow("slow", "#").withBackoff(ofHours(1), ofHours(1));
    kit.start(
        catbird
            .runtime()
            .consume(
                slow,
                messages -> {
                  noteTime();
                  if (times.size() == 1) {
                    throw new IOException("down");
                  }
                }));
    catbird.publish("a", "x");

    assertThat(kit.advance(ofMinutes(1)).errors()).singleElement().isInstanceOf(IOException.class);
    kit.advance(ofDays(1)).assertNoErrors();

    assertThat(times).hasSize(2);
    assertThat(times.get(1)).isBetween(ofMinutes(2), ofHours(2));
  }

  @Test
  void aPulledJobComesBackAfterItsVisibilityTimeout() {
    catbird.enqueue(TASK, "x");
    assertThat(catbird.pull(TASK).claim(1, ofMinutes(7))).hasSize(1);
    kit.start(catbird.runtime().handle(TASK, job -> noteTime()));

    kit.advance(ofHours(1));

    assertThat(times).containsExactly(ofMinutes(7));
  }

  @Test
  void aRunningClockServesARuntimeWithThreads() {
    kit.clock().letRun();
    catbird.runtime().handle(TASK, job -> {}).start();

    long id = catbird.enqueue(TASK.job("x").withDelay(ofMillis(20))).id();

    assertThat(catbird.awaitJob(id, Wait.LIMIT).endedAt().orElseThrow())
        .isBetween(START.plusMillis(20), START.plus(Wait.LIMIT));
  }

  @Test
  void timeDoesNotGoBackOnceStarted() {
    kit.start(catbird.runtime());

    assertThatIllegalArgumentException().isThrownBy(() -> kit.advance(ofMinutes(-1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> kit.advanceTo(START.minusSeconds(1)))
        .withMessageContaining("has passed");
    kit.clock().set(START.minusSeconds(1));
    assertThatIllegalStateException().isThrownBy(kit::runDue).withMessageContaining("before start");
  }

  private void noteTime() {
    times.add(Duration.between(START, kit.clock().instant()));
  }
}
