package dev.catbird.relaying;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.catbird.error.SchemaException;
import dev.catbird.job.Count;
import dev.catbird.relay.DeadLetter;
import dev.catbird.relay.Event;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.support.Sql;
import dev.catbird.support.Wait;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

class OutboxTest extends RelayFixture {
  private final Sink sink = new Sink();
  private final Route route = route("sink", sink.publisher(true));

  @Test
  void anEventArrivesAsItWasWritten() {
    Relay relay = setUp(route);
    UUID id = UUID.randomUUID();
    String payload = "{ \"b\": 1.10,\n \"a\": \"\\u0000 é 🐦\" }";
    db.execute(
        "INSERT INTO outbox (event_id, aggregate_type, aggregate_id, event_type, payload, headers, created_at)"
            + " VALUES (?, 'order', 'o''1', 'order.created', ?::json, '{\"trace\": \"t\"}', '2026-03-04 05:06:07.000008+02')",
        id,
        payload);
    assertThat(relay.status().backlog()).isEqualTo(new Count(1, true));

    relay.start();

    awaitNothingLeft();
    assertThat(sink.events())
        .containsExactly(
            new Event(
                id,
                "order",
                "o'1",
                "order.created",
                payload,
                Map.of("trace", "t"),
                Instant.parse("2026-03-04T03:06:07.000008Z")));
    assertThat(db.queryLong("SELECT count(*) FROM cb_messages")).isZero();
    assertThat(relay.health().isHealthy()).isTrue();
  }

  @Test
  void aLateCommitIsDeliveredAndARollbackIsNot() throws Exception {
    setUp(route).start();
    Connection late = db.begin();
    Connection undone = db.begin();
    for (Connection tx : List.of(late, undone)) {
      tx.setSchema(db.schema());
      Sql.execute(tx, INSERT, "order", tx == late ? "late" : "undone", "order.changed", "1");
    }
    insert("prompt", 1);
    Wait.until(() -> sink.events().size() == 1);

    undone.rollback();
    late.commit();

    awaitNothingLeft();
    assertThat(sink.events()).extracting(Event::aggregateId).containsExactly("prompt", "late");
  }

  @Test
  void ofTheOpenTransactionsOneNotifiesTheRelay() throws Exception {
    setUp(route);
    String source =
        db.query(String.class, "SELECT pg_get_functiondef('outbox_wake_relay'::regproc)").get(0);
    Connection listener = db.begin();
    listener.setAutoCommit(true);
    Sql.execute(listener, "LISTEN " + source.replaceFirst("(?s).*NOTIFY (\\w+);.*", "$1"));
    Connection first = db.begin();
    first.setSchema(db.schema());
    Sql.execute(first, INSERT, "order", "a1", "order.changed", "1");

    insert("a2", 1);
    first.commit();

    assertThat(listener.unwrap(PGConnection.class).getNotifications(30_000))
        .extracting(PGNotification::getPID)
        .containsExactly(first.unwrap(PGConnection.class).getBackendPID());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void severalRelaysKeepEachAggregatesOrder(boolean inBatches) throws Exception {
    for (int i = 0; i < 3; i++) {
      Route own = route("sink", sink.publisher(inBatches));
      setUp(builder(own).from(outbox().withBatchSize(70))).start();
    }
    for (int n = 1; n <= 40; n += 10) {
      fill(20, n, n + 9);
    }

    Arrival.awaitAllInOrder(sink::arrivals, 20, 40);
    assertThat(sink.events()).hasSize(800);
  }

  @Test
  void aBacklogOfOneAggregateTakesFewJobs() throws Exception {
    Relay relay = setUp(route);
    fill(1, 1, 1050);

    relay.start();

    Arrival.awaitAllInOrder(sink::arrivals, 1, 1050);
    awaitNothingLeft();
    assertThat(db.queryLong("SELECT count(*) FROM cb_job_results")).isBetween(10L, 20L);
  }

  @Test
  void oddEventsStopNothing() {
    Relay relay = setUp(route);
    String longId = "🐦".repeat(2000);
    String deep = "[".repeat(3000) + "]".repeat(3000);
    String large = '"' + "x".repeat(7 << 20) + '"';
    db.execute(INSERT, "", longId, "", deep);
    db.execute(INSERT, "a\nb", " ", "*.#", large);
    db.execute(INSERT, "order", longId, "second", "null");

    relay.start();

    awaitNothingLeft();
    assertThat(sink.events())
        .filteredOn(event -> event.aggregateId().equals(longId))
        .extracting(Event::payload)
        .containsExactly(deep, "null");
    assertThat(sink.events()).anyMatch(event -> event.payload().equals(large));
  }

  @Test
  void aRowThatIsTooLargeIsKeptAsideAndBecomesADeadLetter() {
    Relay relay = setUp(route);
    insert("a1", 1);
    db.execute(INSERT, "order", "a1", "huge", '"' + "x".repeat(8 << 20) + '"');
    insert("a1", 2);

    relay.start();

    awaitNothingLeft();
    assertThat(sink.numbers("a1")).containsExactly(1, 2);
    DeadLetter dead = awaitDeadLetters(relay, 1).get(0);
    assertThat(dead.error()).contains("larger than 8 MiB", "outbox_oversized " + dead.eventId());
    assertThat(
            db.query(
                Integer.class,
                "SELECT length(payload::text) FROM outbox_oversized WHERE event_id = ?",
                dead.eventId()))
        .containsExactly((8 << 20) + 2);
  }

  @Test
  void theTableRefusesAnEventWithoutAnAggregate() {
    setUp(route);

    assertThatThrownBy(() -> db.execute(INSERT, "t", "", "e", "1"))
        .hasStackTraceContaining("aggregate_id_is_not_empty");
  }

  @Test
  void relaysCanSetUpAtOnceAndAgainWithoutLosingRows() {
    List<Relay> relays =
        IntStream.range(0, 3)
            .mapToObj(i -> db.closeLater(builder(route).from(outbox()).build()))
            .toList();
    relays.parallelStream().forEach(Relay::setup);
    insert("a1", 1);

    relays.get(0).setup();

    assertThat(db.queryLong("SELECT count(*) FROM outbox")).isOne();
  }

  @Test
  void aQuotedNameWorks() {
    setUp(builder(route).from(Outbox.table(db.schema() + ".\"My Outbox\""))).start();

    db.execute(INSERT.replace("outbox", "\"My Outbox\""), "order", "a1", "order.changed", "1");

    Wait.until(() -> sink.events().size() == 1);
  }

  @Test
  void aUserWithTheNameOfCatbirdsSchemaDoesNotGetTheOutboxThere() {
    String shared = db.newSchema("");
    db.execute("CREATE SCHEMA " + shared);
    db.execute("CREATE ROLE " + db.schema() + " SUPERUSER");
    db.closeLater(
        () -> {
          db.execute("DROP OWNED BY " + db.schema() + " CASCADE");
          db.execute("DROP ROLE " + db.schema());
        });
    String asThatUser =
        "SET ROLE %s; SET search_path = \"$user\", %s".formatted(db.schema(), shared);
    DataSource pool = db.newPool(config -> config.setConnectionInitSql(asThatUser));

    setUp(Relay.builder(pool).withSchema(db.schema()).from(Outbox.table("outbox")).route(route));

    assertThat(db.queryLong("SELECT count(*) FROM " + shared + ".outbox")).isZero();
    assertThat(db.queryLong("SELECT count(*) FROM " + shared + ".outbox_dead_letter")).isZero();
  }

  @Test
  void aMissingOrForeignTableIsNamed() {
    db.catbird();
    Relay relay = db.closeLater(builder(route).from(outbox()).build());
    assertThatThrownBy(relay::start)
        .isInstanceOf(SchemaException.class)
        .hasMessageContaining("Run catbird setup");

    db.execute("CREATE TABLE outbox (id uuid, payload jsonb)");

    assertThatThrownBy(relay::setup)
        .isInstanceOf(SchemaException.class)
        .hasMessageContainingAll(".outbox is not an outbox", "id bigint", "payload json");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a; DROP TABLE b", "a.b.c", "\"a\"\"b\"", "cb_jobs", "1a", " ", "a$b"})
  void aBadTableNameIsRefused(String name) {
    assertThatThrownBy(() -> Outbox.table(name))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("The outbox table");
  }

  @Test
  void theDeadLettersViewDoesNotKeepTheSchemaFromMigrating() {
    Relay relay = setUp(route);

    relay.catbird().migrateDownTo(0);
    relay.catbird().migrate();

    assertThat(db.queryLong("SELECT count(*) FROM outbox_dead_letter")).isZero();
  }
}
