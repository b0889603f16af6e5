package dev.catbird.bench;

import dev.catbird.relay.BatchPublisher;
import dev.catbird.relay.Event;
import dev.catbird.relay.Publisher;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Debezium's embedded engine, with no converter and no transformation, handing whole batches to the
 * publisher that Catbird uses. It leaves the rows in the table, and its start-up is not counted.
 */
final class Debezium implements OutboxReader {
  static final String NAME = "Debezium";

  private static final String SLOT = "bench_debezium";

  /** With {@code snapshot} it reads a backlog from the table, and otherwise from the WAL. */
  record Tuning(boolean snapshot, int batchSize, int pollMillis) {}

  private final BenchOutbox outbox;
  private final Tuning tuning;
  private final Semaphore delivered = new Semaphore(0);
  private DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
  private Publisher publisher;
  private Thread thread;

  Debezium(BenchOutbox outbox, Tuning tuning) {
    this.outbox = outbox;
    this.tuning = tuning;
  }

  @Override
  public void prepare() throws Exception {
    if (!tuning.snapshot()) {
      outbox
          .schema()
          .server()
          .execute("SELECT pg_create_logical_replication_slot('" + SLOT + "', 'pgoutput')");
    }
  }

  @Override
  public long start(Publisher to) throws Exception {
    publisher = to;
    CompletableFuture<Long> started = new CompletableFuture<>();
    engine =
        DebeziumEngine.create(Connect.class)
            .using(properties())
            .using(
                new DebeziumEngine.ConnectorCallback() {
                  @Override
                  public void taskStarted() {
                    started.complete(System.nanoTime());
                  }
                })
            .using(
                (success, message, error) -> {
                  if (!success) {
                    Progress.log("%s failed: %s", NAME, message);
                    started.completeExceptionally(error);
                  }
                })
            .notifying(this::handle)
            .build();
    thread = new Thread(engine, "debezium");
    thread.start();
    return started.get(1, TimeUnit.MINUTES);
  }

  @Override
  public long await(int events) throws InterruptedException {
    BenchOutbox.awaitDelivered(delivered, events);
    return System.nanoTime();
  }

  @Override
  public void close() throws Exception {
    engine.close();
    thread.join();
    publisher.close();
    Server server = outbox.schema().server();
    String slot = "FROM pg_replication_slots WHERE slot_name = '" + SLOT + "'";
    server.awaitNull("SELECT max(active_pid) " + slot, NAME + " kept its slot.");
    server.execute("SELECT pg_drop_replication_slot(slot_name) " + slot);
  }

  private void handle(
      List<ChangeEvent<SourceRecord, SourceRecord>> changes,
      DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    List<Event> events = new ArrayList<>(changes.size());
    for (ChangeEvent<SourceRecord, SourceRecord> change : changes) {
      events.add(event(((Struct) change.value().value()).getStruct("after")));
    }
    if (!events.isEmpty()) {
      publish(events);
      committer.markProcessed(changes.get(changes.size() - 1));
    }
    committer.markBatchFinished();
    delivered.release(events.size());
  }

  private void publish(List<Event> events) {
    try {
      if (publisher instanceof BatchPublisher batches) {
        for (Exception failure : batches.publishAll(events).values()) {
          throw failure;
        }
      } else {
        for (Event event : events) {
          publisher.publish(event);
        }
      }
    } catch (Exception e) {
      throw new IllegalStateException("The sink failed.", e);
    }
  }

  private static Event event(Struct row) {
    return new Event(
        UUID.fromString(row.getString("event_id")),
        row.getString("aggregate_type"),
        row.getString("aggregate_id"),
        row.getString("event_type"),
        row.getString("payload"),
        Map.of(),
        Instant.parse(row.getString("created_at")));
  }

  private Properties properties() {
    Address address = outbox.schema().address();
    Properties settings = new Properties();
    settings.put("name", "bench");
    settings.put("topic.prefix", "bench");
    settings.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.put("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
    settings.put("database.hostname", address.host());
    settings.put("database.port", address.port());
    settings.put("database.user", address.user());
    settings.put("database.password", address.password());
    settings.put("database.dbname", address.database());
    settings.put("plugin.name", "pgoutput");
    settings.put("slot.name", SLOT);
    settings.put("publication.name", outbox.publication());
    settings.put("publication.autocreate.mode", "disabled");
    settings.put("table.include.list", outbox.table());
    settings.put("extended.headers.enabled", "false");
    settings.put("snapshot.mode", tuning.snapshot() ? "initial" : "no_data");
    settings.put("max.batch.size", Integer.toString(tuning.batchSize()));
    settings.put("max.queue.size", Integer.toString(4 * tuning.batchSize()));
    settings.put("poll.interval.ms", Integer.toString(tuning.pollMillis()));
    return settings;
  }
}
