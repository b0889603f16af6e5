package dev.catbird.streams;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.RuntimeBuilder;
import dev.catbird.error.ClaimLostException;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import dev.catbird.stream.TransactionalMessagesHandler;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ConsumeTest extends StreamFixture {
  private final List<Integer> consumed = new CopyOnWriteArrayList<>();

  @Test
  void matchingMessagesComeInOrderedBatchesAndTheCursorPassesTheRest() {
    publish(1, 5);
    catbird().publish("other", 6);
    List<List<Integer>> batches = new CopyOnWriteArrayList<>();
    Subscription numbers = Subscription.fromOldest("numbers", "number").withBatchSize(2);
    db.start(catbird().runtime().consume(numbers, messages -> batches.add(numbers(messages))));
    awaitPosition(numbers, 6);
    otherProcess().publish("other", 7);

    awaitPosition(numbers, 7);
    assertThat(batches).containsExactly(List.of(1, 2), List.of(3, 4), List.of(5));
    assertThat(cursorStatus("numbers").patterns()).containsExactly("number");
  }

  @Test
  void fromNowSkipsWhatWasCommittedBeforeItsFirstStartOnly() throws SQLException {
    Subscription fromNow = Subscription.fromNow("recent");
    Connection open = db.begin();
    catbird().on(open).publish("number", 2);
    catbird().publish("number", 1);
    db.start(catbird().runtime().consume(fromNow, this::record)).close();
    open.commit();
    publish(3, 3);

    db.start(catbird().runtime().consume(fromNow, this::record));
    awaitPosition(fromNow, 3);
    assertThat(consumed).containsExactly(2, 3);
  }

  @Test
  void aMessageThatAlwaysThrowsStopsTheCursorVisiblyUntilItIsSkipped() {
    publish(1, 20);
    db.start(
        catbird()
            .runtime()
            .consume(
                ALL,
                messages -> {
                  if (numbers(messages).contains(13)) {
                    throw new AssertionError("unlucky");
                  }
                  record(messages);
                }));
    awaitPosition(ALL, 12);
    Wait.until(() -> cursorStatus("all").failures() >= 3);

    CursorStatus stopped = cursorStatus("all");
    assertThat(stopped.lag()).isEqualTo(8);
    assertThat(stopped.error().orElseThrow()).contains("AssertionError: unlucky");
    assertThat(consumed).isEqualTo(range(1, 12));

    // After weeks of this, the count stops short of overflowing.
    db.execute("UPDATE cb_cursors SET failures = 2000000000, error = NULL");
    Wait.until(() -> cursorStatus("all").error().isPresent());
    assertThat(cursorStatus("all").failures()).isEqualTo(2_000_000_000);

    catbird().moveCursor("all", 13);
    awaitPosition(ALL, 20);
    assertThat(consumed).hasSize(19).isSorted().doesNotContain(13);
    assertThat(cursorStatus("all").error()).isEmpty();
  }

  @Test
  void aConsumerThatThrowsClaimLostItselfFailsVisibly() {
    publish(1, 1);
    AtomicInteger calls = new AtomicInteger();
    db.start(
        catbird()
            .runtime()
            .consume(
                ALL,
                messages -> {
                  calls.incrementAndGet();
                  throw new ClaimLostException("of something else");
                }));

    Wait.until(() -> calls.get() >= 3);
    assertThat(cursorStatus("all").failures()).isPositive();
  }

  @Test
  void aFailedBatchWaitsOutItsBackoffWhileOtherSubscriptionsGoOn() {
    publish(1, 1);
    Subscription patient = Subscription.fromOldest("patient").withBackoff(ofHours(1), ofHours(1));
    db.start(
        catbird()
            .runtime()
            .consume(ALL, messages -> {})
            .consume(
                patient,
                messages -> {
                  record(messages);
                  throw new IOException("broke");
                }));
    Wait.until(() -> cursorStatus("patient").failures() > 0);

    publish(2, 2);
    awaitPosition(ALL, 2);
    assertThat(consumed).containsExactly(1);
  }

  @Test
  void aBatchPastItsTimeoutIsInterruptedAndDeliveredAgain() {
    publish(1, 1);
    db.start(
        catbird()
            .runtime()
            .consume(
                ALL.withTimeout(ofMillis(300)),
                messages -> {
                  record(messages);
                  if (consumed.size() == 1) {
                    blockUntilInterrupted();
                  }
                }));

    awaitPosition(ALL, 1);
    assertThat(consumed).startsWith(1, 1);
  }

  @Test
  void aSubscriptionThatIsSetBackMidBatchReplaysAndItsAcknowledgementIsRefused() {
    publish(1, 4);
    AtomicBoolean moved = new AtomicBoolean();
    db.start(
        catbird()
            .runtime()
            .consume(
                ALL.withBatchSize(2),
                messages -> {
                  record(messages);
                  if (messages.get(0).position() == 3 && !moved.getAndSet(true)) {
                    catbird().moveCursor("all", 0);
                  }
                }));

    awaitPosition(ALL, 4);
    assertThat(consumed).containsExactly(1, 2, 3, 4, 1, 2, 3, 4);
  }

  @Test
  void aProjectionIsUpdatedExactlyOnceThroughFailuresAndLostConnections() {
    Projection projection = Projection.create(db);
    publish(1, 60);
    AtomicInteger calls = new AtomicInteger();
    TransactionalMessagesHandler unreliable =
        (messages, tx) -> {
          projection.add(messages, tx);
          switch (calls.incrementAndGet()) {
            case 2 -> throw new IOException("broke");
            case 4 -> Sql.execute(tx, "SELECT pg_terminate_backend(pg_backend_pid())");
            case 6 -> tx.commit();
            case 8 -> assertThatThrownBy(() -> Sql.execute(tx, "SELECT 1 / 0"));
            default -> {}
          }
        };
    db.start(catbird().runtime().consumeInTransaction(ALL.withBatchSize(8), unreliable));
    db.start(otherProcess().runtime().consumeInTransaction(ALL.withBatchSize(8), unreliable));

    awaitPosition(ALL, 60);
    assertThat(calls).hasValueGreaterThan(8);
    assertThat(projection.numbers(db)).isEqualTo(range(1, 60));
  }

  @Test
  void oneNameIsConsumedOnceInARuntime() {
    RuntimeBuilder runtime = catbird().runtime().consume(ALL, this::record);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> runtime.trigger(ALL, NUMBER))
        .withMessageContaining("\"all\" is consumed twice");
  }

  private void record(List<Message> messages) {
    consumed.addAll(numbers(messages));
  }
}
