package dev.catbird.streams;

import static dev.catbird.job.JobState.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.codec.TypeRef;
import dev.catbird.error.CodecException;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Published;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishTest extends StreamFixture {
  @Test
  void aMessageIsReadAsItWasPublished() {
    Instant before = db.now();
    NewMessage full =
        NewMessage.of("record.42.updated", List.of(1L, 2L)).withKey("42").withHeader("by", "é");
    long id = catbird().publish(full).id();
    catbird().publish(NewMessage.of("ping"));

    List<Message> read = readAll();
    assertThat(read)
        .extracting(Message::position, Message::topic, Message::key, Message::headers)
        .containsExactly(
            tuple(1L, "record.42.updated", Optional.of("42"), Map.of("by", "é")),
            tuple(2L, "ping", Optional.empty(), Map.of()));
    assertThat(read.get(0).id()).isEqualTo(id);
    assertThat(read.get(0).publishedAt()).isBetween(before, db.now());
    assertThat(read.get(0).payload(new TypeRef<List<Long>>() {})).containsExactly(1L, 2L);
    assertThatExceptionOfType(CodecException.class)
        .isThrownBy(() -> read.get(0).payload(Integer.class))
        .withMessageContaining("record.42.updated");
  }

  @Test
  void onlyWhatATransactionCommitsIsSeen() throws SQLException {
    Connection tx = db.begin();
    catbird().on(tx).publish("number", 1);
    Savepoint savepoint = tx.setSavepoint();
    catbird().on(tx).publish("number", 2);
    tx.rollback(savepoint);
    catbird().on(tx).publish("number", 3);
    assertThat(catbird().on(tx).readAfter(0, 10).messages()).isEmpty();

    tx.commit();
    assertThat(numbers(readAll())).containsExactly(1, 3);
  }

  @Test
  void aDeduplicationKeyIsScopedToItsTopicAndTheFirstPayloadWins() throws SQLException {
    long first = catbird().publish(keyed("a", 1, "k")).id();
    Connection tx = db.begin();
    List<Published> answers =
        catbird()
            .on(tx)
            .publishAll(List.of(keyed("a", 2, "k"), keyed("b", 3, "k"), keyed("b", 4, "k")));
    tx.commit();

    long second = answers.get(1).id();
    assertThat(answers)
        .containsExactly(
            new Published(first, true), new Published(second, false), new Published(second, true));
    assertThat(numbers(readAll())).containsExactly(1, 3);
    assertThat(catbird().enqueue(QUEUE.jobType("a").job().withDeduplicationKey("k")).duplicate())
        .isFalse();
  }

  @Test
  void oneBadMessageRefusesTheWholeList() {
    catbird();
    Catbird strict =
        db.closeLater(
            Catbird.builder(db.pool()).withSchema(db.schema()).withMaxPayloadSize(10).build());
    List<NewMessage> messages =
        List.of(NewMessage.of("a", 1), NewMessage.of("big", "x".repeat(20)));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> strict.publishAll(messages))
        .withMessageContaining("\"big\"");
    assertThat(catbird().lastPosition()).isZero();
  }

  // More than one pass of the sequencer takes, with keys that sort against the list's order.
  @Test
  void aVeryLongListWithDeduplicationKeysKeepsItsOrder() {
    int count = 60_000;
    catbird()
        .publishAll(
            range(1, count).stream().map(n -> keyed("number", n, "k" + (999_999 - n))).toList());

    List<Message> read = readAll();
    assertThat(read.size()).isEqualTo(count);
    assertThat(read.stream().filter(m -> m.payload(Integer.class) != m.position()).limit(3))
        .as("messages out of place")
        .isEmpty();
  }

  @ParameterizedTest(name = "completed by {0}")
  @ValueSource(strings = {"returning", "handleInTransaction", "complete"})
  void aHandlersMessagesAppearOnceWithItsCompletion(String way) {
    JobHandler<Integer> failsOnce =
        job -> {
          job.publish("attempt", job.attempt());
          if (job.attempt() == 1) {
            throw new IOException("broke");
          }
        };
    RuntimeBuilder runtime = catbird().runtime();
    switch (way) {
      case "returning" -> runtime.handle(NUMBER, failsOnce);
      case "handleInTransaction" ->
          runtime.handleInTransaction(NUMBER, (job, tx) -> failsOnce.handle(job));
      default ->
          runtime.handle(
              NUMBER,
              job -> {
                failsOnce.handle(job);
                Connection tx = db.begin();
                catbird().on(tx).complete(job);
                tx.commit();
              });
    }
    db.start(runtime);

    assertThat(awaitEnd(catbird().enqueue(NUMBER, 0).id())).isEqualTo(COMPLETED);
    assertThat(numbers(readAll())).containsExactly(2);
  }

  @Test
  void publishingFromAJobAfterItsCompletionIsRefused() throws Exception {
    CompletableFuture<Job<?>> handled = new CompletableFuture<>();
    db.start(catbird().runtime().handle(NUMBER, handled::complete));
    awaitEnd(catbird().enqueue(NUMBER, 0).id());

    Job<?> job = resultOf(handled);
    assertThatIllegalStateException()
        .isThrownBy(() -> job.publish("late", 1))
        .withMessageContaining("nothing can be added");
  }

  @Test
  void aHandlersMessageThatWaitsForAnOpenTransactionsKeyHoldsUpNoOtherJob() throws SQLException {
    Connection tx = db.begin();
    catbird().on(tx).publish(keyed("a", 1, "k"));
    JobType<Void> publishes = Queue.named("other").jobType("publishes");
    db.start(
        catbird()
            .runtime()
            .handle(publishes, job -> job.publish(keyed("a", 2, "k")))
            .handle(NUMBER, job -> {}));
    long waiting = catbird().enqueue(publishes.job()).id();
    String blocked =
        "SELECT count(*) FROM pg_stat_activity WHERE application_name = ? AND wait_event_type = 'Lock'";
    Wait.until(() -> db.queryLong(blocked, db.schema()) > 0);

    try {
      assertThat(awaitEnd(catbird().enqueue(NUMBER, 0).id())).isEqualTo(COMPLETED);
    } finally {
      tx.commit();
    }
    assertThat(awaitEnd(waiting)).isEqualTo(COMPLETED);
    assertThat(numbers(readAll())).containsExactly(1);
  }

  private static NewMessage keyed(String topic, int payload, String key) {
    return NewMessage.of(topic, payload).withDeduplicationKey(key);
  }
}
