package dev.catbird.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Backoff;
import dev.catbird.relay.Cdc;
import dev.catbird.relay.Event;
import dev.catbird.relay.Outbox;
import dev.catbird.relay.Relay;
import dev.catbird.relay.Route;
import dev.catbird.stream.Subscription;
import dev.catbird.support.LogicalServer;
import dev.catbird.support.Wait;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** On the server for CDC, because some of the relay's meters need logical replication. */
class CatalogueTest extends MetricsFixture {
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `(catbird\\.[a-z.]+)` \\| (\\w+) \\| ([^|]+) \\|");

  private record Entry(String name, String kind, Set<String> tags) {}

  CatalogueTest() {
    super(LogicalServer.jdbcUrl());
  }

  @Test
  void theManualListsExactlyTheMetersThatAreRegistered() throws IOException {
    Set<Entry> documented =
        ROW.matcher(Files.readString(Path.of("docs/metrics.md")))
            .results()
            .map(
                row ->
                    new Entry(
                        row.group(1),
                        row.group(2),
                        new TreeSet<>(List.of(row.group(3).replace("`", "").split(", ")))))
            .collect(Collectors.toSet());
    assertThat(documented)
        .extracting(Entry::name)
        .containsExactlyInAnyOrderElementsOf(Stream.of(Metric.values()).map(Metric::id).toList());

    relay().start();
    awaitSlot();
    insert("order.flaky");
    measured.enqueue(SEND, "x");
    measured.publish("news", 1);
    db.start(
        runtime()
            .consume(
                Subscription.fromOldest("reader", "#"),
                messages -> {
                  throw new IOException();
                }));

    Wait.untilAsserted(
        () -> assertThat(registered()).containsExactlyInAnyOrderElementsOf(documented));
    assertThat(registry.scrape())
        .contains(
            "catbird_jobs_wait_seconds_bucket{",
            "catbird_queue_lag_seconds{",
            "catbird_relay_replication_lag_bytes{");
  }

  @Test
  void aRelaysEventsAreCountedFromTheOutboxToTheirEnds() {
    Relay relay = relay();
    insert("order.placed");
    insert("unwanted");
    awaitValue(2, "relay.backlog", "source", db.schema() + ".outbox");

    relay.start();
    awaitSlot();
    insert("order.flaky");
    insert("order.refused");

    awaitValue(2, "relay.dead.letters", "publisher", "hook");
    awaitValue(1, "relay.published", "publisher", "hook", "outcome", "success");
    awaitValue(3, "relay.published", "outcome", "error");
    awaitValue(4, "relay.publish.duration");
    awaitValue(1, "relay.retries", "attempt", "1");
    awaitValue(3, "relay.taken", "result", "routed");
    awaitValue(1, "relay.taken", "result", "unrouted");
    awaitValue(2, "relay.wal.messages", "type", "insert");
    awaitValue(0, "relay.backlog");
    awaitValue(2, "queue.jobs", "state", "failed");
    assertThat(value("runtimes", "state", "running")).isOne();
  }

  private Relay relay() {
    Route route =
        Route.to("hook", CatalogueTest::publish)
            .withEventTypes("order.*")
            .withMaxAttempts(2)
            .withBackoff(Backoff.fixed(Duration.ZERO));
    Cdc cdc = Cdc.from(LogicalServer.jdbcUrl()).withSlot(db.schema()).withPublication(db.schema());
    Relay relay =
        metrics
            .instrument(Relay.builder(db.newPool(pool -> {})))
            .withSchema(db.schema())
            .withDeadLetterView(db.schema() + ".dead")
            .from(Outbox.table(db.schema() + ".outbox").withCdc(cdc))
            .route(route)
            .build();
    db.closeLater(relay).setup();
    metrics.monitor(relay.catbird());
    metrics.monitor(relay);
    db.closeLater(metrics);
    return relay;
  }

  private static void publish(Event event) throws IOException {
    if (event.type().equals("order.flaky")) {
      throw new IOException();
    } else if (event.type().equals("order.refused")) {
      throw new PermanentFailureException("refused");
    }
  }

  private void awaitSlot() {
    String ready =
        "SELECT count(confirmed_flush_lsn) FROM pg_replication_slots WHERE slot_name = ?";
    Wait.until(() -> db.queryLong(ready, db.schema()) == 1);
  }

  private void insert(String type) {
    db.execute(
        "INSERT INTO outbox (aggregate_type, aggregate_id, event_type, payload) VALUES ('order', ?, ?, '{}')",
        type,
        type);
  }

  private Set<Entry> registered() {
    return registry.getMeters().stream()
        .map(Meter::getId)
        .map(
            id ->
                new Entry(
                    id.getName(),
                    id.getType().name().toLowerCase(Locale.ROOT),
                    id.getTags().stream().map(Tag::getKey).collect(Collectors.toSet())))
        .collect(Collectors.toSet());
  }
}
