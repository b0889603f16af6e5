package dev.catbird.relay;

import dev.catbird.Catbird;
import dev.catbird.RuntimeBuilder;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.job.Count;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An outbox table as a relay's source. */
final class OutboxSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxSource.class);

  private final Catbird catbird;
  private final Database database;
  private final Outbox outbox;
  private final Audience audience;
  private final OutboxTable table;
  private final @Nullable Cdc cdc;
  private @Nullable Running running;

  private record Running(Loop intake, Loop listener, Bell bell) {}

  OutboxSource(Catbird catbird, Database database, Outbox outbox, Audience audience) {
    this.catbird = catbird;
    this.database = database.impatient(TIMEOUT, Duration.ofSeconds(10));
    this.outbox = outbox;
    this.audience = audience;
    this.table =
        new OutboxTable(database.run(session -> TableName.resolve(session, outbox.table())));
    Cdc declared = outbox.cdc();
    this.cdc =
        declared == null
            ? null
            : database.run(session -> Publication.withSlot(session, declared, table.name()));
  }

  @Override
  public QueueNames names() {
    return table.queueNames();
  }

  @Override
  public void setup(List<Routing> routes) {
    if (cdc != null) {
      // First, so that a refusal leaves an outbox's trigger in place.
      database.perform(Publication::requireServerSettings);
      WalBell.verify(cdc);
    }
    SetupLock.holding(
        database,
        session -> {
          OutboxSetup.create(session, table.name(), cdc == null);
          routes.forEach(route -> table.save(session, route));
          if (cdc != null) {
            Publication.ensure(session, cdc, table.name());
          }
        });
  }

  @Override
  public void prepare(List<Routing> routes, RuntimeBuilder runtime) {
    database.perform(session -> OutboxSetup.verify(session, table.name()));
    if (cdc != null) {
      SetupLock.holding(database, session -> Publication.ensure(session, cdc, table.name()));
      WalBell.verify(cdc);
    } else if (!database.run(session -> OutboxSetup.hasTrigger(session, table.name()))) {
      LOG.warn(
          "{} was set up for CDC, so its rows wait for the next poll. Run the setup again, without CDC.",
          table.name());
    }
    database.perform(session -> routes.forEach(route -> table.save(session, route)));
    List<String> own = routes.stream().map(Routing::publisher).toList();
    for (Routing stored : database.run(table::routes)) {
      if (!own.contains(stored.publisher())) {
        LOG.warn(
            "Events of {} are also kept for the publisher \"{}\", which this relay does not have. If no other has it, run catbird remove-publisher, or call Relay.removePublisher.",
            table.name(),
            stored.publisher());
      }
    }
  }

  @Override
  public void start(Supervisor supervisor) {
    Intake intake = new Intake(catbird, database, outbox, table, audience);
    Loop taking = supervisor.loop("outbox", intake);
    Runnable ring =
        () -> {
          intake.ring();
          taking.wake();
        };
    Bell bell =
        cdc == null
            ? new NotifyBell(database, OutboxTable.channel(table.name()), ring)
            : new WalBell(cdc, ring, audience);
    Loop hearing = supervisor.loop(cdc == null ? "outbox listener" : "replication", bell);
    running = new Running(taking.start(), hearing.start(), bell);
  }

  @Override
  public void stop() throws InterruptedException {
    if (running != null) {
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
      running.intake().stop();
      running.listener().stop();
      running.bell().close();
      running.listener().stopBy(deadline);
      running.intake().stopBy(deadline);
    }
  }

  @Override
  public boolean forget(String publisher) {
    return database.atomically(session -> table.deleteRoute(session, publisher));
  }

  @Override
  public Count backlog() {
    return database.run(table::backlog);
  }

  @Override
  public OptionalLong replicationLag() {
    return cdc == null
        ? OptionalLong.empty()
        : database.run(session -> Publication.lag(session, cdc));
  }
}
