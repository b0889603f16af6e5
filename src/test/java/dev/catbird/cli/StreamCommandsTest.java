package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.stream.Cursor;
import dev.catbird.stream.NewMessage;
import dev.catbird.stream.Subscription;
import dev.catbird.support.Wait;
import java.io.IOException;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class StreamCommandsTest extends OperatorFixture {
  @Test
  void tailPrintsEachMatchingMessageOnOneLine() throws IOException {
    db.catbird().publish("other", 0);
    shell.piping("{\r\n  \"text\": \"a\\nb\"\n}\n");
    run("publish", "order.1", "--file=-", "--key=1", "--header=h=v").ok();

    Shell.Result tailed = run("tail", "order.#", "--no-follow", "--json");

    assertThat(tailed.ok()).hasLineCount(1);
    assertThat(tailed.json().at("/payload/text").asText()).isEqualTo("a\nb");
    assertThat(tailed.json().at("/headers/h").asText()).isEqualTo("v");
    assertThat(tailed.json().at("/key").asText()).isEqualTo("1");
    assertThat(run("tail", "--no-follow").ok()).hasLineCount(2);
    assertThat(run("tail", "--after=1", "--limit=1").ok()).hasLineCount(1).contains("order.1");
  }

  @Test
  void tailFollowsFromNow() {
    db.catbird().publish("old", 0);

    try (Shell.Running tail = shell.start(onSchema("tail", "--limit=1"))) {
      tail.await("after position (1)");
      db.catbird().publish("new", 1);

      assertThat(tail.result().join().ok()).hasLineCount(1).contains("new");
    }
  }

  @Test
  void badPayloadIsRefusedWithTheFix() {
    assertThat(run("publish", "a", "{id: 1}").failed(Exit.USAGE)).contains("malformed", "quote");
    assertThat(run("publish", "a", "--file=absent.json").failed(Exit.USAGE))
        .contains("absent.json", "no such file");
    shell.piping("1".repeat((8 << 20) + 1));
    assertThat(run("publish", "a", "--file=-").failed(Exit.USAGE)).contains("8 MiB");
  }

  @Test
  void subscriptionThatARuntimeHoldsIsNotDeleted() {
    db.start(db.catbird().runtime().consume(Subscription.fromOldest("live", "#"), messages -> {}));
    Wait.until(() -> db.catbird().cursors().stream().anyMatch(c -> c.holder().isPresent()));

    assertThat(run("cursors", "delete", "live", "--yes").failed(Exit.REFUSED)).contains("live");
  }

  @Test
  void cursorsAreListedMovedAndDeleted() throws IOException {
    db.catbird().publishAll(Collections.nCopies(3, NewMessage.of("a", 1)));
    Cursor cursor = db.catbird().cursor("reader");
    cursor.acknowledge(cursor.read(2));
    assertThat(run("cursors").ok()).containsPattern("reader +cursor +2 +1");

    run("cursors", "move", "reader", "--to=3").failed(Exit.REFUSED);
    run("cursors", "move", "reader", "--to=3", "--yes").ok();
    assertThat(run("cursors", "--json").json().at("/0/position").asInt()).isEqualTo(3);
    assertThat(run("cursors", "move", "reader", "--to-time=1h", "--yes").ok())
        .contains("position 0");

    run("cursors", "delete", "reader", "--yes").ok();
    assertThat(db.catbird().cursors()).isEmpty();
    run("cursors", "delete", "reader", "--yes").failed(Exit.NOT_FOUND);
  }

  @Test
  void tailGoesOnPastAPayloadThatCannotBeParsed() {
    db.catbird();
    db.catbird().publish("long", 1);
    // Past the doors, which all refuse it.
    db.execute("UPDATE cb_messages SET payload = repeat('1', 100001)::json");
    db.catbird().publish("short", 1);

    Shell.Result tailed = run("tail", "--no-follow");

    assertThat(tailed.ok()).hasLineCount(2).contains("long", "short");
    assertThat(tailed.err()).contains("position 1 is left out", "limit");
  }
}
