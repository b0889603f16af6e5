package dev.catbird.faultrun;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits for a condition through whatever other faults are under way. */
final class Patience {
  static final Duration LIMIT = Duration.ofMinutes(3);

  private Patience() {}

  /** An error from the database counts as "not yet". */
  static void until(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .dontCatchUncaughtExceptions()
        .ignoreExceptionsMatching(
            e -> e instanceof SQLException || e.getCause() instanceof SQLException)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(30))
        .atMost(LIMIT)
        .until(condition);
  }
}
