package dev.catbird.internal.upkeep;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The spells in which this process could not write to the database. Others may not have been able
 * to either, so after a long one they get a whole claim duration to show that they are alive. All
 * times are microseconds of the database's clock, so a jump of that clock is such a spell too.
 */
final class Outages {
  private static final long NOTICEABLE = 50_000;
  private static final int REMEMBERED = 64;

  private record Outage(long length, long endedAt) {}

  private final Deque<Outage> outages = new ArrayDeque<>();
  private long firstContact;
  private long serverStart;
  private long nextExpected;

  /** Notes that the database took writes at {@code now}, and will be asked again within a rest. */
  void reached(long now, long serverStart, long rest) {
    // After the clock was set back, such times would hold off every takeover until it caught up.
    this.serverStart = serverStart > now ? 0 : serverStart;
    outages.removeIf(outage -> outage.endedAt() > now);
    if (firstContact == 0 || firstContact > now) {
      firstContact = now;
    } else if (now - nextExpected > NOTICEABLE) {
      long length = now - nextExpected;
      // An earlier outage that was no longer spares nobody beyond this one.
      outages.removeIf(earlier -> earlier.length() <= length);
      if (outages.size() < REMEMBERED) {
        outages.add(new Outage(length, now));
      }
    }
    nextExpected = now + rest;
  }

  /** Notes time that was spent on work since, which is no outage. */
  void busy(long micros) {
    nextExpected += micros;
  }

  /** The time before which a silent worker with this claim duration is left alone. */
  long spareUntil(long claimDuration) {
    // A new process saw no outage, but may have started at the end of one: it waits one heartbeat.
    long until = Math.max(firstContact + claimDuration / 5, serverStart + claimDuration);
    for (Outage outage : outages) {
      if (outage.length() > claimDuration / 2) {
        until = Math.max(until, outage.endedAt() + claimDuration);
      }
    }
    return until;
  }
}
