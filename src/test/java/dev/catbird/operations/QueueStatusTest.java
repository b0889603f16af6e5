package dev.catbird.operations;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.CatbirdRuntime;
import dev.catbird.error.NotFoundException;
import dev.catbird.job.Count;
import dev.catbird.job.JobState;
import dev.catbird.job.Limits;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import dev.catbird.support.PullFixture;
import dev.catbird.support.Wait;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueStatusTest extends PullFixture {
  @Test
  void theApiAndTheViewCountEachState() {
    completed(TEXT.job("done"));
    failed(TEXT.job("failed"));
    running(TEXT.job("running").withOrderingKey("k"));
    enqueue(TEXT.job("waiting").withOrderingKey("k"));
    enqueue(TEXT.job("later").withDelay(ofDays(1)));
    enqueueMany(OTHER, 2);
    enqueue(Queue.named("side").jobType("third").job());
    db.advanceClock(ofMinutes(5));

    QueueStatus status = catbird().queueStatus(QUEUE);

    assertThat(Stream.of(JobState.values()).map(state -> status.counts().get(state).toString()))
        .containsExactly("1", "1", "2", "1", "1", "1", "0", "0");
    assertThat(status.oldestReadyAge().orElseThrow()).isBetween(ofMinutes(5), ofMinutes(6));
    assertThat(
            db.query(
                String.class,
                """
        SELECT concat_ws(' ', name, waiting, scheduled, ready, running, failed,
                         date_trunc('minute', oldest_ready_age))
        FROM cb_queue_overview ORDER BY name"""))
        .containsExactly("main 1 1 2 1 1 00:05:00", "side 0 0 1 0 0 00:05:00");
  }

  @Test
  void throughputCoversTheLastMinute() {
    completed(TEXT.job("old"));
    failed(TEXT.job("old"));
    db.advanceClock(ofMinutes(2));
    completed(TEXT.job("new"));
    completed(TEXT.job("new"));
    failed(TEXT.job("new"));

    QueueStatus status = catbird().queueStatus(QUEUE);

    assertThat(status.completedInLastMinute()).isEqualTo(new Count(2, true));
    assertThat(status.failedInLastMinute()).isEqualTo(new Count(1, true));
    assertThat(status.oldestReadyAge()).isEmpty();
  }

  @Test
  void aProcessIsListedWhileItServesTheQueue() {
    CatbirdRuntime runtime = db.start(catbird().runtime().handle(TEXT, job -> {}));
    Wait.untilAsserted(
        () ->
            assertThat(catbird().queueStatus(QUEUE).processes())
                .singleElement()
                .asString()
                .contains("" + ProcessHandle.current().pid()));
    assertThat(catbird().queueStatus(Queue.named("side")).processes()).isEmpty();
    runtime.close();
    assertThat(catbird().queueStatus(QUEUE).processes()).isEmpty();
  }

  @Test
  void droppingForgetsOneQueueWithItsSettingsAndTypes() {
    catbird().declare(TEXT, Queue.named("side").jobType("third"));
    failed(TEXT.job("failed"));
    enqueue("ready");
    catbird().pause(QUEUE);
    catbird()
        .setLimits(
            QUEUE,
            Limits.none()
                .withGlobalConcurrency(3)
                .withKeyConcurrency(2)
                .withRateLimit(5, ofMinutes(1)));
    assertThat(catbird().queues())
        .extracting(QueueStatus::name, QueueStatus::isPaused)
        .containsExactly(tuple("main", true), tuple("side", false));
    assertThat(
            db.query(
                String.class,
                """
        SELECT concat_ws(' ', paused, global_concurrency, key_concurrency, rate_limit, rate_period)
        FROM cb_queue_overview WHERE name = 'main'"""))
        .containsExactly("t 3 2 5 00:01:00");

    assertThat(catbird().dropQueue(QUEUE)).isEqualTo(2);

    assertThat(catbird().queues()).extracting(QueueStatus::name).containsExactly("side");
    assertThat(catbird().queueStatus(QUEUE).limits()).isEqualTo(Limits.none());
    assertThatThrownBy(() -> catbird().jobType("text")).isInstanceOf(NotFoundException.class);
  }
}
