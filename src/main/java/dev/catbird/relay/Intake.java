package dev.catbird.relay;

import dev.catbird.Catbird;
import dev.catbird.error.SchemaException;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Session;
import dev.catbird.job.NewJob;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Turns the outbox's rows into jobs, in the transaction that deletes them. */
final class Intake implements Step {
  /** After a ring or a row, more is likely: a commit that rang no bell, or not yet visible. */
  private static final long FIRST_REST = TimeUnit.MILLISECONDS.toNanos(2);

  private final Catbird catbird;
  private final Database database;
  private final Outbox outbox;
  private final OutboxTable table;
  private final Audience audience;
  private final AtomicBoolean rung = new AtomicBoolean();
  private long rest;

  private record Turn(int events, int routed) {}

  Intake(Catbird catbird, Database database, Outbox outbox, OutboxTable table, Audience audience) {
    this.catbird = catbird;
    this.database = database;
    this.outbox = outbox;
    this.table = table;
    this.audience = audience;
  }

  /** To be followed by waking the loop. */
  void ring() {
    rung.set(true);
  }

  @Override
  public long run() {
    boolean expected = rung.getAndSet(false);
    Turn turn = database.atomically(this::take);
    if (turn.events() > 0) {
      audience.tell(to -> to.onTaken(turn.events(), turn.events() - turn.routed()));
    }
    boolean active = expected || turn.events() > 0;
    rest = Math.min(outbox.pollInterval().toNanos(), active ? FIRST_REST : 2 * rest + FIRST_REST);
    return turn.events() == outbox.batchSize() ? 0 : rest;
  }

  private Turn take(Session session) {
    List<String[]> events = table.take(session, outbox.batchSize());
    if (events.isEmpty()) {
      return new Turn(0, 0);
    }
    // The stored routes, and not this process's: another may run with other publishers.
    List<Routing> routes = table.routes(session);
    if (routes.isEmpty()) {
      throw new SchemaException(
          "The publishers of %s have been removed, so its rows stay. Start the relay again."
              .formatted(table.name()));
    }
    BitSet routed = new BitSet();
    for (Routing route : routes) {
      Predicate<String[]> wants = route.filter();
      List<String[]> wanted = new ArrayList<>();
      for (int i = 0; i < events.size(); i++) {
        if (wants.test(events.get(i))) {
          wanted.add(events.get(i));
          routed.set(i);
        }
      }
      List<NewJob<String[][]>> jobs = route.jobs(table.queueNames(), wanted);
      catbird.on(session.connection()).enqueueAll(jobs);
    }
    return new Turn(events.size(), routed.cardinality());
  }
}
