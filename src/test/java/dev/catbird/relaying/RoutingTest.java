package dev.catbird.relaying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.job.JobState;
import dev.catbird.relay.Event;
import dev.catbird.relay.Relay;
import dev.catbird.relay.RelayListener;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTest extends RelayFixture {
  private final Sink one = new Sink();
  private final Sink other = new Sink();

  @Test
  void eachPublisherGetsItsEventTypesUnderOneId() {
    AtomicInteger unwanted = new AtomicInteger();
    Relay relay =
        setUp(
            builder(
                    route("one", one.publisher(false)).withEventTypes("order.#"),
                    route("other", other.publisher(true)).withEventTypes("*.paid", "user.new"))
                .from(outbox())
                .withListener(
                    new RelayListener() {
                      @Override
                      public void onTaken(int events, int unrouted) {
                        unwanted.addAndGet(unrouted);
                      }
                    }));
    for (String type : new String[] {"order.a\nb", "order.paid", "user.new", "user.gone"}) {
      db.execute(INSERT, "t", "a1", type, "1");
    }

    relay.start();

    awaitNothingLeft();
    assertThat(one.events()).extracting(Event::type).containsExactly("order.a\nb", "order.paid");
    assertThat(other.events()).extracting(Event::type).containsExactly("order.paid", "user.new");
    assertThat(other.events().get(0)).isEqualTo(one.events().get(1));
    Wait.until(() -> unwanted.get() == 1);
  }

  @Test
  void aPublisherThatIsDownNeitherStopsNorRepeatsTheOther() throws Exception {
    other.check(
        event -> {
          throw new IOException("down");
        });
    setUp(route("one", one.publisher(true)), route("other", other.publisher(true))).start();

    fill(5, 1, 10);

    Arrival.awaitAllInOrder(one::arrivals, 5, 10);
    Wait.until(() -> db.queryLong("SELECT count(*) FROM cb_job_errors") > 10);
    other.check(event -> {});
    Arrival.awaitAllInOrder(other::arrivals, 5, 10);
    assertThat(one.events()).hasSize(50);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyAFailingAggregateWaits(boolean inBatches) throws Exception {
    one.check(
        event -> {
          if (Arrival.of(event).n() == 3 && event.aggregateId().equals("a1")) {
            throw new IOException("not this one");
          }
        });
    Relay relay = setUp(route("one", one.publisher(inBatches)));
    fill(4, 1, 5);
    relay.start();
    Wait.until(() -> one.events().size() == 17);
    fill(4, 6, 10);

    Wait.until(() -> one.events().size() == 32);
    assertThat(one.numbers("a1")).containsExactly(1, 2);

    one.check(event -> {});
    Arrival.awaitAllInOrder(one::arrivals, 4, 10);
    assertThat(one.events()).hasSize(40);
  }

  @Test
  void onlyASlowAggregateWaits() throws Exception {
    CountDownLatch slow = new CountDownLatch(1);
    one.check(
        event -> {
          if (event.aggregateId().equals("a1")) {
            slow.await();
          }
        });
    setUp(route("one", one.publisher(false))).start();

    fill(30, 1, 5);

    Wait.until(() -> one.events().size() == 145);
    slow.countDown();
    Arrival.awaitAllInOrder(one::arrivals, 30, 5);
  }

  @Test
  void aRelayKeepsEventsForThePublishersOfOthersUntilTheyAreRemoved() throws Exception {
    Relay absent = setUp(route("other", other.publisher(true)));
    Relay relay = setUp(route("one", one.publisher(false))).start();
    assertThat(db.logs().warnings()).anyMatch(line -> line.contains("\"other\""));
    fill(2, 1, 3);
    Arrival.awaitAllInOrder(one::arrivals, 2, 3);

    absent.start();
    Arrival.awaitAllInOrder(other::arrivals, 2, 3);
    absent.close();
    insert("a1", 4);
    Wait.until(() -> one.events().size() == 7);

    assertThat(relay.removePublisher("other")).isTrue();
    insert("a1", 5);
    awaitNothingLeft();
    assertThat(relay.removePublisher("other")).isFalse();
    assertThat(relay.status().publishers().get("one").counts().get(JobState.READY).value())
        .isZero();
    assertThatThrownBy(() -> relay.removePublisher("one")).hasMessageContaining("still configured");
  }
}
