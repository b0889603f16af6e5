package dev.catbird.internal.runtime;

import dev.catbird.internal.client.Installation;
import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.lease.Leaseholder;
import dev.catbird.internal.lease.Part;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.report.Listeners;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Heartbeats;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.TestSchemas;
import dev.catbird.internal.worker.Workers;
import dev.catbird.job.RuntimeListener;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The parts that {@link Engine} runs, with no thread: they take turns on the caller's. Nothing
 * beats, listens, takes over, times out or prunes.
 */
public final class ManualEngine implements AutoCloseable {
  /** Nothing renews the leases, and the clock may jump. */
  private static final Duration LEASE = Duration.ofDays(100 * 365);

  private final Database database;
  private final Workers workers;
  private final List<Part> parts;
  private final List<Long> leases;

  /** Declares what the plan holds, as a runtime's start does. {@code clock} is in nanoseconds. */
  public ManualEngine(
      Installation installation, Plan plan, RuntimeListener observer, LongSupplier clock) {
    this.database = installation.database();
    Listeners listeners =
        new Listeners(Stream.concat(plan.listeners().stream(), Stream.of(observer)).toList());
    Supervisor supervisor = new Supervisor(listeners::error, clock);
    this.workers =
        new Workers(installation, plan.jobs(), supervisor, listeners, plan.scope(), this::hint);
    this.parts = Engine.parts(installation, plan, workers, supervisor, listeners);
    parts.forEach(Part::declare);
    List<Leaseholder> holders =
        parts.stream().<Leaseholder>flatMap(part -> part.leaseholders().stream()).toList();
    List<Heartbeats.Terms> terms =
        holders.stream()
            .map(holder -> new Heartbeats.Terms(holder.terms().queue(), LEASE))
            .toList();
    this.leases = database.run(session -> Heartbeats.register(session, terms, "test kit"));
    for (int i = 0; i < holders.size(); i++) {
      holders.get(i).leased(new Lease(leases.get(i)));
    }
  }

  /** Gives each part a turn, and says whether another round may find more. */
  public boolean round() {
    workers.lookAround();
    boolean more = false;
    for (Part part : parts) {
      more |= !part.equals(workers) && part.turn();
    }
    // Last, because every other part can make jobs due.
    return workers.turn() || more;
  }

  /** After a round that found nothing: how long until one may find something. */
  public Optional<Duration> untilDue() {
    return Stream.concat(
            parts.stream().map(Part::untilDue), Stream.of(database.run(TestSchemas::untilDeadline)))
        .flatMap(Optional::stream)
        .filter(wait -> wait.compareTo(Duration.ZERO) > 0)
        .min(Duration::compareTo);
  }

  @Override
  public void close() {
    database.perform(session -> Heartbeats.retire(session, leases, List.of()));
  }

  private void hint(Hint hint) {
    parts.forEach(part -> part.hint(hint));
  }
}
