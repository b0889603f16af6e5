package dev.catbird.web;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import dev.catbird.support.Wait;
import dev.catbird.support.WebServer.Kind;
import org.junit.jupiter.api.Test;

class OutageTest extends WireFixture {
  @Test
  void clientsThatLeaveBeforeTheFirstReadHasWorkedAreForgotten() throws Exception {
    serve(Kind.JDK, builder(db.newCatbird(db.pool()), PAYLOADS));
    Listener listener = listen(NOTES, 0);
    assertThat(Http.get(url("poll", NOTES)).statusCode()).isEqualTo(503);
    awaitWaiters(1);

    now = now.plus(ofHours(2));
    listener.awaitEnd();

    awaitWaiters(0);
  }

  @Test
  void afterARestoreOpenPagesAreToldOfTheGapAndNewOnesGetTheNewMessages() throws Exception {
    serve();
    publish("note", 1, 2);
    catbird().lastPosition();
    publish("note", 3, 9);
    Listener open = listen(NOTES, 0);
    open.awaitHtml(numbers(1, 9));

    db.execute(
        """
        DELETE FROM cb_positions WHERE last_position > 2;
        DELETE FROM cb_runs WHERE last_position > 2""");
    open.awaitEnd();
    publish("note", 10, 11);

    assertThat(open.data("gap")).contains("Position 9 lies beyond the end");
    listen(NOTES, 2).awaitHtml(numbers(10, 11));
  }

  // Memory that is kept for a client shows nowhere in the API.
  private void awaitWaiters(int count) {
    Wait.untilAsserted(() -> assertThat(wire).extracting("feed.tail.waiters", MAP).hasSize(count));
  }
}
