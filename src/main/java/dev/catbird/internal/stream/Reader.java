package dev.catbird.internal.stream;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.internal.client.StoredMessage;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Positions;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.StreamReads;
import dev.catbird.stream.Page;
import dev.catbird.stream.internal.Patterns;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Reads the stream for a caller, on the pool or in the caller's transaction. */
public record Reader(Installation installation, Sessions sessions) {
  private static final long WAIT_FOR_POSITIONS = TimeUnit.MILLISECONDS.toNanos(500);

  public static int limit(int limit) {
    return Require.between("The limit", limit, 1, 10_000);
  }

  public Page read(long after, int limit, Patterns patterns) {
    Require.position(after);
    return read(() -> after, limit, patterns);
  }

  /**
   * {@code after} is asked once positions have been given, as it may start the caller's snapshot.
   */
  Page read(LongSupplier after, int limit, Patterns patterns) {
    limit(limit);
    while (true) {
      boolean more = sequence();
      Page page = scan(after.getAsLong(), limit, patterns);
      if (!more || !page.messages().isEmpty()) {
        return page;
      }
    }
  }

  Page scan(long after, int limit, Patterns patterns) {
    StreamReads.Scan scan = StreamReads.read(sessions, after, limit, patterns, true);
    if (after > scan.last() && !sessions.run(Positions::mayLag)) {
      // Asked again: the scan may have run on a standby that has since caught up and taken over.
      long last = sessions.run(Positions::last);
      if (after > last) {
        throw beyondEnd(after, last);
      }
    }
    return new Page(after, StoredMessage.all(scan, installation.payloads()), scan.position());
  }

  static IllegalArgumentException beyondEnd(long position, long last) {
    return new IllegalArgumentException(
        "Position %d lies beyond the end of the stream, at %d. Messages up to it would be skipped."
            .formatted(position, last));
  }

  public long lastPosition() {
    catchUp();
    return sessions.run(Positions::last);
  }

  /** Has positions given to everything that was committed before this call. */
  public void catchUp() {
    boolean more = true;
    while (more) {
      more = sequence();
    }
  }

  /** Makes a pass, and says whether it left messages for another. */
  private boolean sequence() {
    if (sessions.isPool()) {
      Database own = installation.database();
      Positions.Pass pass = Positions.sequence(own);
      return Positions.index(own, pass) || pass.more();
    }
    // The caller holds a connection, and the pool may have no other: so another thread waits for
    // one, and the caller waits for that thread only so long.
    Waiter pass = new Waiter(-1, Patterns.ALL);
    Interrupts.unchecked(
        "waiting for positions", () -> pass.await(installation.sequencer(), WAIT_FOR_POSITIONS));
    return false;
  }
}
