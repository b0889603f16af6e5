package dev.catbird.testing;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Schedules;
import dev.catbird.internal.store.TestSchemas;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;

/**
 * The clock that Catbird reads in one {@link TestSchema}. It starts at the database's time, on a
 * whole second, and stands still until it is moved. Give it to your own code too, and both agree on
 * the time. Moving it runs nothing; {@link TestKit#advance} does both.
 */
public final class TestClock extends Clock {
  private final Database database;
  private final ZoneId zone;

  TestClock(Database database, ZoneId zone) {
    this.database = database;
    this.zone = zone;
  }

  /** Reads the time from the database. */
  @Override
  public Instant instant() {
    return database.run(Schedules::now);
  }

  /** Jumps forward, as if no process had been running meanwhile. */
  public void skip(Duration time) {
    Require.notNegative("The time to skip", time);
    set(instant().plus(time));
  }

  /** Jumps to this time. It may lie in the past only until {@link TestKit#start} is called. */
  public void set(Instant time) {
    Require.time("The time", time);
    database.perform(session -> TestSchemas.setClock(session, time));
  }

  /** Lets the clock run from here on, for a test that starts a runtime with threads. */
  public void letRun() {
    database.perform(TestSchemas::runClock);
  }

  @Override
  public ZoneId getZone() {
    return zone;
  }

  /** The same clock, seen from another zone. */
  @Override
  public TestClock withZone(ZoneId other) {
    return new TestClock(database, Require.present("The zone", other));
  }
}
