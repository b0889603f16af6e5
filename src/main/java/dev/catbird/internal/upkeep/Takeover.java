package dev.catbird.internal.upkeep;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.LostClaims;
import dev.catbird.internal.store.LostClaims.Expiring;
import dev.catbird.internal.store.LostClaims.Sighting;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.wake.Wakeups;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Frees the jobs of processes whose heartbeat has lapsed, on any queue. */
public final class Takeover implements Step {
  private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);
  private static final long LONGEST_REST_MICROS = 1_000_000;

  private final Database database;
  private final Wakeups wakeups;
  private final long interval;
  private final Outages outages = new Outages();

  public Takeover(Database database, Wakeups wakeups, Duration heartbeatInterval) {
    this.database = database;
    this.wakeups = wakeups;
    this.interval = Math.min(LONGEST_REST_MICROS, Micros.of(heartbeatInterval));
  }

  @Override
  public long run() {
    Sighting sighting = database.run(session -> LostClaims.watch(session, interval));
    long rest = interval;
    if (!sighting.readOnly()) {
      outages.reached(sighting.now(), sighting.serverStart(), interval);
      long started = System.nanoTime();
      for (Expiring worker : sighting.workers()) {
        long due =
            Math.max(
                worker.expiresAt(),
                worker.lapsed() ? 0 : outages.spareUntil(worker.claimDuration()));
        if (due <= sighting.now()) {
          takeOver(worker);
        } else {
          rest = Math.min(rest, due - sighting.now());
        }
      }
      outages.busy(TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - started));
    }
    return TimeUnit.MICROSECONDS.toNanos(rest);
  }

  private void takeOver(Expiring worker) {
    database.perform(
        session -> {
          LostClaims.Freed freed = LostClaims.takeOver(session, worker);
          if (!freed.hints().isEmpty()) {
            LOG.warn(
                "A process that served queue \"{}\" went silent. Its {} jobs will run again.",
                worker.queue(),
                freed.hints().size());
          }
          wakeups.announce(session, freed.hints());
        });
  }
}
