package dev.catbird.relaying;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.codec.Json;
import dev.catbird.relay.Event;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.stream.CursorStatus;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StreamRelayTest extends RelayFixture {
  private final Sink sink = new Sink();

  private Relay relay(Route... routes) {
    return setUp(builder(routes).from(Subscription.fromOldest("feed", "order.#")));
  }

  @Test
  void messagesArriveInOrderByKey() throws Exception {
    Relay relay = relay(route("sink", sink.publisher(true)).withEventTypes("*.changed"));
    db.catbird().publish("user.changed", 0);
    db.catbird().publish("order.deleted", 0);
    db.catbird()
        .publishAll(
            IntStream.range(0, 1200)
                .mapToObj(i -> NewMessage.of("order.changed", i / 4 + 1).withKey("a" + i % 4))
                .toList());

    relay.start();

    Arrival.awaitAllInOrder(sink::arrivals, 4, 300);
    Wait.until(() -> relay.status().backlog().value() == 0);
  }

  @Test
  void aReplayedMessageKeepsItsEventId() {
    relay(route("sink", sink.publisher(false))).start();
    db.catbird()
        .publish(NewMessage.of("order.7.paid", Json.of("{\"n\": 1}")).withHeader("trace", "t"));
    Wait.until(() -> sink.events().size() == 1);

    db.catbird().moveCursor("relay:feed:sink", 0);

    Wait.until(() -> sink.events().size() == 2);
    Event first = sink.events().get(0);
    assertThat(sink.events())
        .containsOnly(
            new Event(
                first.id(),
                "order",
                "",
                "order.7.paid",
                "{\"n\": 1}",
                Map.of("trace", "t"),
                db.catbird().readAfter(0, 1).messages().get(0).publishedAt()));
  }

  @Test
  void aMessageThatCannotBeReadBecomesADeadLetter() {
    Relay relay = relay(route("sink", sink.publisher(true)));
    db.execute("SELECT cb_publish('order.long', '1', 'a1')");
    db.execute("UPDATE cb_messages SET payload = ?::json", "1".repeat(100_001));
    db.execute("SELECT cb_publish('order.fine', '2', 'a1')");

    relay.start();

    assertThat(awaitDeadLetters(relay, 1).get(0).eventType()).isEqualTo("order.long");
    Wait.until(() -> sink.numbers("a1").contains(2));
    assertThat(db.query(String.class, "SELECT headers ->> 'position' FROM outbox_dead_letter"))
        .containsExactly("1");
  }

  @Test
  void aRemovedPublisherNoLongerHoldsRetentionBack() {
    relay(route("old", sink.publisher(true))).start().close();
    Relay relay = relay(route("new", sink.publisher(true))).start();

    assertThat(relay.removePublisher("old")).isTrue();

    assertThat(db.catbird().cursors())
        .extracting(CursorStatus::name)
        .containsOnly("relay:feed:new");
  }
}
