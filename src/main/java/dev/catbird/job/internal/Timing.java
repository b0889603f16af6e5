package dev.catbird.job.internal;

import java.time.Duration;
import java.time.Instant;

/** When a schedule ticks. */
public sealed interface Timing permits Timing.Every, CronTiming {
  /** The header that carries a scheduled job's tick. */
  String TICK_HEADER = "catbird-tick";

  /** The first tick after this time. */
  Instant nextAfter(Instant time);

  /** At the multiples of an interval since 1970, so that no restart moves the ticks. */
  record Every(Duration interval) implements Timing {
    @Override
    public Instant nextAfter(Instant time) {
      long millis = interval.toMillis();
      return Instant.ofEpochMilli((Math.floorDiv(time.toEpochMilli(), millis) + 1) * millis);
    }

    @Override
    public String toString() {
      return "every " + interval;
    }
  }
}
