package dev.catbird.micrometer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobType;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MetersTest extends MetricsFixture {
  @Test
  void enqueuesAndPublishesAreCountedApartFromDuplicatesAndErrors() {
    measured.enqueueAll(List.of(SEND.job("a").withDeduplicationKey("k"), SEND.job("b")));
    measured.enqueue(SEND.job("a").withDeduplicationKey("k"));
    measured.enqueueGraph(
        JobGraph.builder().add("a", SEND.job("a")).add("b", SEND.job("b"), "a").build());
    NewMessage message = NewMessage.of("news", 1).withDeduplicationKey("k");
    measured.publishAll(List.of(message, message, NewMessage.of("news", 2)));
    assertThatIllegalArgumentException().isThrownBy(() -> measured.publish("news", new Object()));

    assertThat(value("jobs.enqueued", "queue", "mail", "type", "send", "result", "added"))
        .isEqualTo(4);
    assertThat(value("jobs.enqueued", "result", "duplicate")).isOne();
    assertThat(value("messages.published", "result", "added")).isEqualTo(2);
    assertThat(value("messages.published", "result", "duplicate")).isOne();
    assertThat(value("send.duration", "operation", "enqueue", "outcome", "success")).isEqualTo(3);
    assertThat(value("send.duration", "operation", "publish", "outcome", "error")).isOne();
  }

  @Test
  void eachAttemptIsTimedAndCountedByItsOutcome() {
    AtomicBoolean snoozed = new AtomicBoolean();
    List.of("retry", "fail", "discard", "snooze").forEach(what -> measured.enqueue(SEND, what));

    db.start(
        runtime()
            .handle(
                SEND,
                job -> {
                  if (job.payload().equals("retry") && job.attempt() <= 12) {
                    throw new IOException();
                  } else if (job.payload().equals("fail")) {
                    throw new PermanentFailureException("no");
                  } else if (job.payload().equals("discard")) {
                    throw job.discard();
                  } else if (job.payload().equals("snooze") && !snoozed.getAndSet(true)) {
                    throw job.snooze(Duration.ZERO);
                  }
                }));

    awaitValue(2, "jobs.processed", "outcome", "completed");
    awaitValue(12, "jobs.processed", "outcome", "retried");
    awaitValue(1, "jobs.processed", "outcome", "failed");
    awaitValue(1, "jobs.processed", "outcome", "cancelled");
    awaitValue(1, "jobs.processed", "outcome", "released");
    assertThat(value("jobs.retries", "attempt", "10")).isOne();
    assertThat(value("jobs.retries", "attempt", "11+")).isEqualTo(2);
    assertThat(value("jobs.duration")).isEqualTo(17);
    assertThat(value("jobs.wait")).isEqualTo(17);
    assertThat(value("jobs.active")).isZero();
  }

  @Test
  void aBatchIsActiveWhileItRunsAndItsTimesAreItsOwn() {
    Instant due = db.now().minus(Duration.ofHours(1));
    measured.enqueueAll(List.of(SEND.job("a").withDueAt(due), SEND.job("b").withDueAt(due)));
    CountDownLatch finish = new CountDownLatch(1);
    long before = System.nanoTime();
    db.start(runtime().handleBatch(SEND, jobs -> finish.await()));

    awaitValue(2, "jobs.active", "queue", "mail", "type", "send");
    long inHandler = System.nanoTime();
    awaitValue(2, "jobs.wait");
    double least = System.nanoTime() - inHandler;
    finish.countDown();
    awaitValue(2, "jobs.duration");

    assertThat(value("jobs.active")).isZero();
    assertThat(registry.get("catbird.jobs.wait").timer().mean(MINUTES)).isBetween(59.0, 62.0);
    assertThat(registry.get("catbird.jobs.duration").timer().mean(NANOSECONDS))
        .isBetween(least, (double) (System.nanoTime() - before));
  }

  @Test
  void whatAHandlerAddsCountsOnlyOnceItIsWritten() {
    JobType<Void> child = MAIL.jobType("child");
    db.catbird().enqueue(SEND, "x");

    db.start(
        runtime()
            .handleInTransaction(
                SEND,
                (job, tx) -> {
                  job.enqueue(child.job());
                  job.publishOnFailure(NewMessage.of("failed"));
                  if (job.attempt() < 3) {
                    throw new IOException();
                  }
                }));

    awaitValue(1, "jobs.processed", "outcome", "completed");
    awaitValue(2, "jobs.processed", "outcome", "retried");
    assertThat(value("jobs.enqueued", "type", "child", "result", "added")).isOne();
    assertThat(value("messages.published", "result", "added")).isEqualTo(2);
    assertThat(db.catbird().lastPosition()).isEqualTo(2);
  }

  @Test
  void consumersCountTheirMessagesAndFailures() {
    IntStream.range(0, 3).forEach(i -> measured.publish("news", i));
    AtomicBoolean failed = new AtomicBoolean();

    db.start(
        runtime()
            .trigger(Subscription.fromOldest("trigger", "#"), SEND)
            .consume(
                Subscription.fromOldest("reader", "#")
                    .withBackoff(Duration.ofMillis(1), Duration.ofMillis(1)),
                messages -> {
                  if (!failed.getAndSet(true)) {
                    throw new IOException();
                  }
                }));

    awaitValue(3, "consumer.messages", "subscription", "reader");
    awaitValue(3, "consumer.messages", "subscription", "trigger");
    assertThat(value("consumer.duration", "subscription", "reader")).isPositive();
    assertThat(value("consumer.failures", "subscription", "reader")).isOne();
    assertThat(value("errors", "part", "consumer of reader")).isOne();
  }

  @Test
  void typesPastTheLimitShareOneSeries() {
    measured.enqueueAll(
        IntStream.range(0, 600).mapToObj(i -> MAIL.jobType("type-" + i).job()).toList());

    assertThat(registry.find("catbird.jobs.enqueued").tags("result", "added").meters())
        .hasSize(501);
    assertThat(value("jobs.enqueued", "type", "(other)", "result", "added")).isEqualTo(100);
  }
}
