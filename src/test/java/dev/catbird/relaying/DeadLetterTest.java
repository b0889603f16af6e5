package dev.catbird.relaying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.NotFoundException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.JobState;
import dev.catbird.relay.DeadLetter;
import dev.catbird.relay.Relay;
import dev.catbird.relay.RetryAfterException;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLetterTest extends RelayFixture {
  private final Sink sink = new Sink();

  private void refuse(Exception error, Integer... numbers) {
    sink.check(
        event -> {
          if (Set.of(numbers).contains(Arrival.of(event).n())) {
            throw error;
          }
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAggregateGoesOnAfterADeadLetterWhichCanBeReadAndResent(boolean inBatches) {
    refuse(new IOException("no thanks"), 2);
    Relay relay = setUp(route("sink", sink.publisher(inBatches)).withMaxAttempts(3));
    fill(1, 1, 4);
    relay.start();

    awaitNothingLeft();
    assertThat(sink.numbers("a1")).containsExactly(1, 3, 4);
    DeadLetter dead = awaitDeadLetters(relay, 1).get(0);
    assertThat(dead.publisher()).isEqualTo("sink");
    assertThat(dead.attempts()).isEqualTo(3);
    assertThat(dead.error()).contains("no thanks");
    assertThat(
            db.query(
                String.class,
                "SELECT concat_ws(' ', event_id, source, publisher, aggregate_type, aggregate_id,"
                    + " event_type, payload ->> 'n', attempts, created_at <= failed_at) FROM outbox_dead_letter"))
        .containsExactly(
            dead.eventId() + " " + db.schema() + ".outbox sink order a1 order.changed 2 3 t");

    refuse(new IOException());
    relay.deadLetters().resend(dead.id());

    Wait.until(() -> sink.events().size() == 4);
    assertThat(sink.events().get(3).id()).isEqualTo(dead.eventId());
    assertThat(relay.deadLetters().list(0, 10)).isEmpty();
    assertThatThrownBy(() -> relay.deadLetters().resend(dead.id()))
        .isInstanceOf(NotFoundException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHeldAggregateGoesOnInOrderOnceItsDeadLetterIsResentOrDiscarded(boolean inBatches) {
    refuse(new PermanentFailureException("never"), 2, 5);
    Relay relay = setUp(route("sink", sink.publisher(inBatches)).withHoldAfterDeadLetter());
    fill(1, 1, 3);
    relay.start();
    long held = awaitDeadLetters(relay, 1).get(0).id();
    fill(1, 4, 6);
    insert("free", 1);
    Wait.until(() -> !sink.numbers("free").isEmpty());
    assertThat(sink.numbers("a1")).containsExactly(1);

    refuse(new PermanentFailureException("never"), 5);
    relay.deadLetters().resend(held);
    relay.deadLetters().discard(awaitDeadLetters(relay, 1).get(0).id());

    awaitNothingLeft();
    assertThat(sink.numbers("a1")).containsExactly(1, 2, 3, 4, 6);
    assertThat(relay.deadLetters().list(0, 10)).isEmpty();
  }

  @Test
  void deadLettersArePagedAndResentInTheirEventsOrder() {
    sink.check(
        event -> {
          throw new PermanentFailureException("never");
        });
    Relay relay =
        setUp(builder(route("sink", sink.publisher(true))).from(outbox().withBatchSize(3)));
    fill(1, 1, 7);
    relay.start();
    List<DeadLetter> all = awaitDeadLetters(relay, 7);

    assertThat(relay.deadLetters().list(all.get(1).id(), 3)).isEqualTo(all.subList(2, 5));
    assertThat(relay.status().publishers().get("sink").counts().get(JobState.FAILED).value())
        .isEqualTo(7);
    refuse(new IOException());
    assertThat(relay.deadLetters().resendAll()).isEqualTo(7);

    awaitNothingLeft();
    assertThat(sink.numbers("a1")).containsExactly(1, 2, 3, 4, 5, 6, 7);
  }

  @Test
  void anErrorMakesADeadLetterOfItsEventAloneAndNotOfItsBundle() {
    sink.check(
        event -> {
          if (Arrival.of(event).n() == 2) {
            throw new StackOverflowError();
          }
        });
    Relay relay = setUp(route("sink", sink.publisher(true)).withMaxAttempts(2));
    fill(1, 1, 4);

    relay.start();

    awaitNothingLeft();
    assertThat(sink.numbers("a1")).containsExactly(1, 3, 4);
    assertThat(awaitDeadLetters(relay, 1)).hasSize(1);
  }

  @Test
  void anEventThatFailsInABundleWaitsAsAskedAndLeavesTheRestTogether() {
    refuse(new RetryAfterException("later", Duration.ofHours(1)), 2);
    Relay relay = setUp(route("sink", sink.publisher(true)));
    fill(1, 1, 50);

    relay.start();

    Wait.until(
        () ->
            db.queryLong(
                    "SELECT count(*) FROM cb_jobs WHERE due_at > cb_now() + interval '50 minutes'")
                == 1);
    assertThat(db.queryLong("SELECT count(*) FROM cb_jobs")).isEqualTo(2);
    assertThat(db.queryLong("SELECT count(*) FROM cb_job_errors")).isZero();
  }

  @Test
  void manyDeadLettersAreResentInTheirEventsOrder() throws Exception {
    refuse(new PermanentFailureException("never"), 1, 2, 3);
    Relay relay = setUp(route("sink", sink.publisher(true)));
    fill(700, 1, 3);
    relay.start();
    awaitNothingLeft();
    refuse(new IOException());

    assertThat(relay.deadLetters().resendAll("sink")).isEqualTo(2100);

    Arrival.awaitAllInOrder(sink::arrivals, 700, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[1]", "null", "{\"a\": null}", "{\"a\": {\"secret\": 1}}"})
  void anEventWithHeadersThatAreNotStringsStopsNothingElse(String headers) {
    Relay relay = setUp(route("sink", sink.publisher(true)));
    fill(2, 1, 3);
    db.execute("UPDATE outbox SET headers = ?::json WHERE id = 3", headers);

    relay.start();

    awaitNothingLeft();
    assertThat(sink.numbers("a1")).containsExactly(1, 3);
    assertThat(sink.numbers("a2")).containsExactly(1, 2, 3);
    assertThat(awaitDeadLetters(relay, 1).get(0).error())
        .contains("JSON object of strings")
        .doesNotContain("secret");
  }
}
