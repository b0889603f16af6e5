package dev.catbird.support;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for a condition, with a limit that only a failing test reaches, even on a busy machine. */
public final class Wait {
  public static final Duration LIMIT = Duration.ofSeconds(30);

  private Wait() {}

  public static void until(Callable<Boolean> condition) {
    polling().until(condition);
  }

  public static void untilAsserted(ThrowingRunnable assertion) {
    polling().untilAsserted(assertion);
  }

  // Awaitility would otherwise fail this test for an exception on another test's thread.
  private static ConditionFactory polling() {
    return Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(LIMIT);
  }
}
