package dev.catbird.relay;

import dev.catbird.Catbird;
import dev.catbird.CatbirdRuntime;
import dev.catbird.RuntimeBuilder;
import dev.catbird.RuntimeHealth;
import dev.catbird.error.CatbirdException;
import dev.catbird.error.SchemaException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Schema;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import dev.catbird.job.RuntimeListener;
import dev.catbird.stream.Subscription;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the rows of an outbox table, or topics of the stream, to publishers: at least once, and
 * in order per aggregate. Any number of relays, in any number of processes, can serve one source.
 */
public final class Relay implements AutoCloseable {
  private final Catbird catbird;
  private final Database database;
  private final Opener opener;
  private final List<Route> routes;
  private final String deadLetterView;
  private final List<RuntimeListener> listeners;
  private final Audience audience;
  private final Supervisor supervisor;
  private volatile @Nullable Source source;
  private volatile @Nullable CatbirdRuntime runtime;
  private boolean closed;

  /** Makes the source when it is first needed, since that reads the database. */
  private interface Opener {
    Source open(Catbird catbird, Database database, Audience audience);
  }

  private Relay(Builder builder, Opener opener) {
    // A Catbird of its own: the application's codec and payload limit must not apply to events.
    this.catbird =
        Catbird.builder(builder.dataSource)
            .withSchema(builder.schema.name())
            .withMaxPayloadSize(256 << 20)
            .build();
    this.database = new Database(builder.dataSource, builder.schema);
    this.opener = opener;
    this.routes = List.copyOf(builder.routes.values());
    this.deadLetterView = builder.deadLetterView;
    this.listeners = List.copyOf(builder.listeners);
    this.audience = new Audience(listeners);
    this.supervisor = new Supervisor(audience::error);
  }

  /** Starts to describe a relay. It keeps two of the pool's connections, and borrows up to four. */
  public static Builder builder(DataSource dataSource) {
    return new Builder(Require.present("The data source", dataSource));
  }

  /**
   * Migrates Catbird's schema, and creates what is missing of the outbox, the dead letters' view
   * and, for CDC, the publication. It can be repeated, and run by several processes at once.
   *
   * @throws CatbirdException if the server does not allow CDC, saying what to set
   */
  public void setup() {
    catbird.migrate();
    source().setup(routings());
    DeadLetters.createView(database, deadLetterView);
  }

  /**
   * Starts to deliver, and keeps the JVM alive until it is closed.
   *
   * @throws SchemaException if {@link #setup} has not been run
   * @throws IllegalStateException if it has been started before
   */
  public synchronized Relay start() {
    if (runtime != null || closed) {
      throw new IllegalStateException("A relay can be started once. Build another.");
    }
    RuntimeBuilder plan = catbird.runtime().withListener(audience);
    listeners.forEach(plan::withListener);
    for (Route route : routes) {
      Courier courier = new Courier(route, audience, catbird::now);
      plan.handleBatch(route.jobType(source().names()), courier.batchSize(), courier);
    }
    source().prepare(routings(), plan);
    runtime = plan.start();
    source().start(supervisor);
    return this;
  }

  /** The events that this relay's publishers have given up on, to list, resend or discard. */
  public DeadLetters deadLetters() {
    return new DeadLetters(catbird, database, source().names());
  }

  /** How the relay's own loops stand. A publisher that fails does not make it unhealthy. */
  public RuntimeHealth health() {
    CatbirdRuntime started = runtime;
    if (started == null) {
      return new RuntimeHealth(RuntimeHealth.State.STOPPED, List.of());
    }
    RuntimeHealth jobs = started.health();
    List<RuntimeHealth.Failure> failures = new ArrayList<>(jobs.failures());
    if (jobs.isRunning()) {
      supervisor
          .troubles()
          .forEach(trouble -> failures.add(trouble.as(RuntimeHealth.Failure::new)));
    }
    return new RuntimeHealth(jobs.state(), failures);
  }

  /** Reads the database, with a few queries for each publisher. */
  public RelayStatus status() {
    Database impatient = database.impatient(Source.TIMEOUT);
    Map<String, QueueStatus> publishers = new LinkedHashMap<>();
    for (Route route : routes) {
      Queue queue = source().names().queue(route.name());
      publishers.put(
          route.name(),
          impatient.run(session -> catbird.on(session.connection()).queueStatus(queue)));
    }
    return new RelayStatus(
        source().backlog(), Collections.unmodifiableMap(publishers), source().replicationLag());
  }

  /**
   * Stops keeping events for a publisher that no relay has any more, and deletes those that wait
   * for it, with its dead letters.
   *
   * @return false if the source knew of no such publisher
   * @throws IllegalArgumentException if this relay has it
   */
  public boolean removePublisher(String name) {
    Route.checked(name);
    if (routes.stream().anyMatch(route -> route.name().equals(name))) {
      throw new IllegalArgumentException(
          "The publisher \"" + name + "\" is still configured. Take it out of every relay first.");
    }
    boolean known = source().forget(name);
    return catbird.dropQueue(source().names().queue(name)) > 0 || known;
  }

  /** The Catbird that holds the relay's jobs, for metrics or a dashboard. The relay closes it. */
  public Catbird catbird() {
    return catbird;
  }

  /**
   * Takes no more events, waits up to 25 seconds for deliveries under way, and closes the
   * publishers. The pool stays open.
   */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (catbird) {
      Source opened = source;
      if (opened != null) {
        Interrupts.unchecked("stopping a relay", opened::stop);
      }
    } finally {
      routes.forEach(route -> route.publisher().close());
    }
  }

  private Source source() {
    synchronized (opener) {
      Source opened = source;
      if (opened == null) {
        opened = opener.open(catbird, database, audience);
        source = opened;
      }
      return opened;
    }
  }

  private List<Routing> routings() {
    return routes.stream().map(Route::routing).toList();
  }

  /** Describes a relay. Each method changes this builder and returns it. */
  public static final class Builder {
    private final DataSource dataSource;
    private final Map<String, Route> routes = new LinkedHashMap<>();
    private final List<RuntimeListener> listeners = new ArrayList<>();
    private Schema schema = new Schema("catbird");
    private String deadLetterView = "outbox_dead_letter";
    private @Nullable Opener opener;

    private Builder(DataSource dataSource) {
      this.dataSource = dataSource;
    }

    /** Takes the events from an outbox table. */
    public Builder from(Outbox outbox) {
      Require.present("The outbox", outbox);
      return from(
          (catbird, database, audience) -> new OutboxSource(catbird, database, outbox, audience));
    }

    /**
     * Takes the events from the stream. Each publisher gets a copy of the subscription, under the
     * name {@code relay:<name>:<publisher>}.
     */
    public Builder from(Subscription subscription) {
      Require.name("The subscription's name", subscription.name(), 180);
      return from(
          (catbird, database, audience) -> new StreamSource(catbird, database, subscription));
    }

    /**
     * Adds a publisher.
     *
     * @throws IllegalArgumentException if there is one of this name already
     */
    public Builder route(Route route) {
      if (routes.putIfAbsent(Require.present("The route", route).name(), route) != null) {
        throw new IllegalArgumentException(route + " is there twice. Give each its own name.");
      }
      return this;
    }

    /** The schema of Catbird's own tables: {@code catbird} by default. */
    public Builder withSchema(String name) {
      this.schema = new Schema(name);
      return this;
    }

    /** The view that shows dead letters to SQL: {@code outbox_dead_letter} by default. */
    public Builder withDeadLetterView(String name) {
      this.deadLetterView = TableName.checked("The dead letters' view", name);
      return this;
    }

    /** Adds a listener, which hears more if it is a {@link RelayListener}. */
    public Builder withListener(RuntimeListener listener) {
      listeners.add(Require.present("The listener", listener));
      return this;
    }

    /**
     * Makes the relay. Nothing is connected to until it is used.
     *
     * @throws IllegalStateException without a source or without a route
     */
    public Relay build() {
      if (opener == null || routes.isEmpty()) {
        throw new IllegalStateException("A relay needs a source, and at least one publisher.");
      }
      return new Relay(this, opener);
    }

    private Builder from(Opener source) {
      if (opener != null) {
        throw new IllegalStateException("A relay has one source. Build another for the second.");
      }
      opener = source;
      return this;
    }
  }
}
