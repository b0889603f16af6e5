package dev.catbird.streams;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.catbird.CatbirdRuntime;
import dev.catbird.error.PositionExpiredException;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.Cursor;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Page;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StreamRetentionTest extends StreamFixture {
  private static final Queue KEEPS_NOTHING = QUEUE.withRetention(Duration.ZERO);

  @Test
  void onlyMessagesPastTheAgeGoAndPositionsGoOn() {
    publish(1, 3);
    db.advanceClock(ofDays(2));
    publish(4, 5);

    assertThat(catbird().pruneStream(ofDays(3))).isZero();
    assertThat(catbird().pruneStream(ofDays(1))).isEqualTo(3);
    assertThat(catbird().oldestPosition()).isEqualTo(4);
    assertThat(numbers(readAll("number"))).containsExactly(4, 5);

    assertThat(catbird().pruneStream(Duration.ZERO)).isEqualTo(2);
    assertThat(catbird().lastPosition()).isEqualTo(5);
    publish(6, 6);
    assertThat(readAll()).extracting(Message::position).containsExactly(6L);
  }

  @Test
  void aReaderBehindRetentionIsToldSoAndAPlainCursorHoldsNothingBack() {
    publish(1, 3);
    Cursor cursor = catbird().cursor("browser");
    cursor.acknowledge(1);
    assertThat(catbird().pruneStream(Duration.ZERO)).isEqualTo(3);

    assertThatExceptionOfType(PositionExpiredException.class)
        .isThrownBy(() -> catbird().readAfter(2, 10))
        .withMessageContaining("read after position 3")
        .returns(4L, PositionExpiredException::oldestPosition);
    assertThatExceptionOfType(PositionExpiredException.class).isThrownBy(() -> cursor.read(10));
    assertThatExceptionOfType(PositionExpiredException.class)
        .isThrownBy(() -> catbird().readAfter(0, 10, Wait.LIMIT, "other"));
    assertThatExceptionOfType(PositionExpiredException.class)
        .isThrownBy(() -> catbird().moveCursor("browser", 2));
    catbird().moveCursor("browser", Instant.EPOCH);
    assertThat(cursor.read(10)).isEqualTo(new Page(3, List.of(), 3));
  }

  @Test
  void aStoppedSubscriptionHoldsRetentionBackUntilItIsDeleted() {
    db.start(catbird().runtime().consume(ALL, messages -> {})).close();
    publish(1, 2);
    publish(3, 4);
    catbird().moveCursor("all", 3);

    assertThat(catbird().pruneStream(Duration.ZERO)).isEqualTo(2);
    assertThat(numbers(readAll())).containsExactly(3, 4);
    catbird().deleteCursor("all");
    assertThat(catbird().pruneStream(Duration.ZERO)).isEqualTo(2);
  }

  @Test
  void aBacklogGoesInSmallTransactionsAndLeavesNothing() {
    List<NewMessage> messages =
        range(1, 4500).stream()
            .map(n -> NewMessage.of("a." + n % 30 + ".b").withDeduplicationKey("k" + n))
            .toList();
    catbird().publishAll(messages);
    db.execute(
        """
        CREATE TABLE removals (size bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
        AS $$ BEGIN INSERT INTO removals SELECT count(*) FROM gone; RETURN NULL; END $$;
        CREATE TRIGGER noted AFTER DELETE ON cb_messages REFERENCING OLD TABLE AS gone
        EXECUTE FUNCTION note()""");

    assertThat(catbird().pruneStream(Duration.ZERO)).isEqualTo(4500);
    assertThat(db.query(Long.class, "SELECT sum(size)::bigint FROM removals GROUP BY xmin::text"))
        .containsExactlyInAnyOrder(2000L, 2000L, 500L);
    assertNothingIsLeft();
    assertThat(catbird().publish(messages.get(0)).duplicate()).isFalse();
  }

  @Test
  void aRuntimeRemovesMessagesOnlyIfGivenARetention() {
    publish(1, 2);
    db.advanceClock(ofDays(1000));
    CatbirdRuntime keeps =
        db.start(catbird().runtime().queue(KEEPS_NOTHING).handle(NUMBER, job -> {}));
    long job = catbird().enqueue(NUMBER, 0).id();
    Wait.until(() -> catbird().jobStatus(job).isEmpty());
    keeps.close();
    assertThat(catbird().oldestPosition()).isEqualTo(1);

    publish(3, 3);
    db.start(catbird().runtime().withStreamRetention(ofDays(1)));
    Wait.until(() -> catbird().oldestPosition() == 3);
  }

  @Test
  void aSharedMessageOutlivesTheStreamUntilItsLastJobIsRemoved() {
    JobType<Integer> other = Queue.named("other").jobType("other", Integer.class);
    Subscription second = Subscription.fromOldest("second");
    publish(7, 7);
    db.start(catbird().runtime().trigger(ALL, NUMBER).trigger(second, other));
    awaitPosition(ALL, 1);
    awaitPosition(second, 1);
    assertThat(catbird().pruneStream(Duration.ZERO)).isEqualTo(1);

    assertThat(runAndRemoveOneJob(NUMBER)).isEqualTo(7);
    assertThat(runAndRemoveOneJob(other)).isEqualTo(7);
    assertNothingIsLeft();
  }

  @Test
  void aSharedMessageOutlivesItsJobUntilItLeavesTheStream() {
    publish(7, 7);
    db.start(catbird().runtime().trigger(ALL, NUMBER));
    runAndRemoveOneJob(NUMBER);

    assertThat(numbers(readAll())).containsExactly(7);
    catbird().pruneStream(Duration.ZERO);
    assertNothingIsLeft();
  }

  @Test
  void bothRetentionsRunningAtOnceLoseNothingAndLeakNothing() throws Exception {
    List<Integer> handled = Collections.synchronizedList(new ArrayList<>());
    db.start(
        catbird()
            .runtime()
            .trigger(ALL, NUMBER)
            .trigger(Subscription.fromOldest("second"), NUMBER)
            .handle(NUMBER, job -> handled.add(job.payload())));
    AtomicBoolean done = new AtomicBoolean();
    List<Future<Void>> pruners =
        List.of(
            repeatUntil(done, () -> catbird().prune(KEEPS_NOTHING)),
            repeatUntil(done, () -> catbird().prune(KEEPS_NOTHING)),
            repeatUntil(done, () -> catbird().pruneStream(Duration.ZERO)));
    try {
      for (int last = 5; last <= 200; last += 5) {
        publish(last - 4, last);
      }
      Wait.until(() -> handled.size() >= 400);
      Wait.untilAsserted(this::assertNothingIsLeft);
    } finally {
      done.set(true);
    }
    for (Future<Void> pruner : pruners) {
      resultOf(pruner);
    }
    assertThat(handled.stream().sorted().toList())
        .isEqualTo(range(1, 200).stream().flatMap(n -> Stream.of(n, n)).toList());
  }

  private static Future<Void> repeatUntil(AtomicBoolean done, Runnable work) {
    return inBackground(
        () -> {
          while (!done.get()) {
            work.run();
          }
          return null;
        });
  }

  /** Answers with the payload that the job's handler saw. */
  private int runAndRemoveOneJob(JobType<Integer> type) {
    AtomicInteger payload = new AtomicInteger();
    db.start(catbird().runtime().handle(type, job -> payload.set(job.payload())));
    Wait.until(() -> catbird().prune(type.queue().withRetention(Duration.ZERO)) == 1);
    return payload.get();
  }

  private void assertNothingIsLeft() {
    assertThat(
            List.of("cb_messages", "cb_message_uses", "cb_positions", "cb_unpositioned", "cb_keys"))
        .allSatisfy(table -> assertThat(rows(table)).as(table).isZero());
    assertThat(rows("cb_runs")).isEqualTo(1);
  }
}
