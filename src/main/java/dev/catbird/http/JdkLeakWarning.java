package dev.catbird.http;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * After a write has failed, the server of JDK 17 closes the socket but keeps its record of the
 * connection. No method of an exchange frees that, only a timer that must be asked for before the
 * first server is made. So all that an adapter can do is say so, once the loss begins to add up.
 */
final class JdkLeakWarning {
  private static final Logger LOG = LoggerFactory.getLogger(JdkAdapter.class);
  private static final String TIMER = "sun.net.httpserver.maxRspTime";
  private static final int JDK_WITHOUT_LEAK = 25;
  private static final int WARN_AT = 100;

  private final AtomicLong failures = new AtomicLong();
  private final AtomicBoolean passed = new AtomicBoolean();

  void writeFailed() {
    failures.incrementAndGet();
  }

  /** For a request's thread: those that write are shared, and must not wait for a log. */
  void logIfDue() {
    if (failures.get() >= WARN_AT
        && !passed.getAndSet(true)
        && Runtime.version().feature() < JDK_WITHOUT_LEAK
        && Long.getLong(TIMER, 0) <= 0) {
      LOG.warn(
          "{} clients have left event streams, and this JDK's server may keep about 5 KB for each"
              + " for good. Start the JVM with -D{}=3600, or use JDK {}.",
          failures.get(),
          TIMER,
          JDK_WITHOUT_LEAK);
    }
  }
}
