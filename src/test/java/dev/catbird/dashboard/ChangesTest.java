package dev.catbird.dashboard;

import static dev.catbird.job.JobState.CANCELLED;
import static dev.catbird.job.JobState.COMPLETED;
import static dev.catbird.job.JobState.FAILED;
import static dev.catbird.job.JobState.READY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.job.Limits;
import dev.catbird.job.Queue;
import dev.catbird.job.Schedule;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChangesTest extends DashboardFixture {
  @BeforeEach
  void serve() {
    serve(Access.FULL);
  }

  @Test
  void aBulkChangeIsConfirmedAndKeepsToItsFilter() {
    long first = failed(TEXT.job("a"));
    long second = failed(TEXT.job("b"));
    long other = failed(OTHER.job("c"));
    long done = completed(TEXT.job("d"));

    assertThat(page("/jobs/confirm?type=text&action=retry&all=1")).contains("Retry 2 jobs?");
    assertThat(state(first)).isEqualTo(FAILED);

    assertThat(change("/jobs/change?type=text", "action=retry&all=1")).contains("Retried 2 jobs.");
    assertThat(Stream.of(first, second, other, done).map(this::state))
        .containsExactly(READY, READY, FAILED, COMPLETED);
  }

  @Test
  void onlyTickedJobsChangeAndNoTickIsNotAll() {
    long ticked = enqueue("a");
    long spared = enqueue("b");

    assertThat(post("/jobs/change", "action=cancel", "Sec-Fetch-Site", "same-origin").statusCode())
        .isEqualTo(400);
    assertThat(change("/jobs/change", "action=cancel&id=" + ticked)).contains("Cancelled 1 job.");
    assertThat(change("/jobs/change", "action=cancel&id=" + ticked))
        .contains("Nothing was changed");
    assertThat(Stream.of(ticked, spared).map(this::state)).containsExactly(CANCELLED, READY);
  }

  @Test
  void deletingSparesLiveJobsWhichCanBeRunEarly() {
    long ended = completed(TEXT.job("a"));
    long later = enqueue(TEXT.job("b").withDelay(Duration.ofHours(1)));

    assertThat(change("/jobs/change", "action=delete&all=1")).contains("Deleted 1 job.");
    assertThat(change("/jobs/change", "action=run-now&single=1&id=" + later)).contains("Payload");

    assertThat(catbird().jobStatus(ended)).isEmpty();
    assertThat(state(later)).isEqualTo(READY);
  }

  @Test
  void aQueuesPauseAndLimitsShowAtOnce() {
    catbird().declare(Queue.named("main").withGlobalConcurrency(9).jobType("text", String.class));
    page("/queues");

    assertThat(change("/queue/pause?name=main", "")).contains(">Paused<");
    assertThat(change("/queue/resume?name=main", "")).doesNotContain(">Paused<");
    assertThat(change("/queue/limits?name=main", "concurrency=&per-key=2&rate=5&period=0.5"))
        .contains("2 per key, 5 per 500ms");
    for (String form :
        List.of("concurrency=0", "rate=5", "rate=5&period=0", "per-key=9999999999")) {
      assertThat(
              post("/queue/limits?name=main", form, "Sec-Fetch-Site", "same-origin").statusCode())
          .as(form)
          .isEqualTo(400);
    }
    assertThat(catbird().queueStatus(QUEUE).limits())
        .isEqualTo(Limits.none().withKeyConcurrency(2).withRateLimit(5, Duration.ofMillis(500)));
    change("/queue/reset?name=main", "");
    assertThat(catbird().queueStatus(QUEUE).limits().globalConcurrency()).hasValue(9);
  }

  @Test
  void aWorkflowTakesItsSignalOrIsCancelled() {
    long signalled = enqueue(REVIEW.job("a"));
    long cancelled = enqueue(REVIEW.job("b"));
    String signal = "/workflows/" + signalled + "/signal";

    assertThat(post(signal, "name=approval&value=%7B", "Sec-Fetch-Site", "same-origin").body())
        .contains("malformed");
    assertThat(change(signal, "name=approval&value=true")).contains("The signal was sent");
    assertThat(change(signal, "name=approval&value=false")).contains("keeps the first value");
    change("/workflows/" + cancelled + "/cancel", "");

    Wait.until(() -> claim(REVIEW, 1).stream().anyMatch(job -> job.signal(APPROVAL)));
    assertThat(state(cancelled)).isEqualTo(CANCELLED);
  }

  @Test
  void aScheduleShowsItsNextRunsAndIsPausedOrRun() {
    catbird().saveSchedule(Schedule.cron("yearly", "0 3 1 1 *", ZoneOffset.UTC, TEXT.job("a")));

    assertThat(matches("datetime=\"(\\d+)-01-01T03:00:00Z", page("/schedules")))
        .hasSize(3)
        .doesNotHaveDuplicates();
    assertThat(change("/schedules/pause?schedule=yearly", "")).contains(">Paused<");
    assertThat(change("/schedules/run?schedule=yearly", "")).contains(">Ready<");
    change("/schedules/resume?schedule=yearly", "");

    assertThat(catbird().schedules().get(0).isPaused()).isFalse();
    assertThat(claim(TEXT, 9)).hasSize(1);
  }
}
