package dev.catbird.internal.store;

import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Spares a listener the millisecond that the driver waits for a second notification before it hands
 * over the first: half of a wake-up's whole time.
 *
 * <p>The driver skips that wait while it thinks that it has probed the socket recently, and has no
 * setting for it, so its private note of when to probe next is moved. A driver without that field
 * only wakes a millisecond later.
 */
final class PromptReads {
  private static final Logger LOG = LoggerFactory.getLogger(PromptReads.class);

  private PromptReads() {}

  static void set(Connection connection, boolean prompt) {
    try {
      Field stream = QueryExecutorBase.class.getDeclaredField("pgStream");
      Field nextProbe = PGStream.class.getDeclaredField("nextStreamAvailableCheckTime");
      stream.setAccessible(true);
      nextProbe.setAccessible(true);
      nextProbe.setLong(
          stream.get(connection.unwrap(BaseConnection.class).getQueryExecutor()),
          prompt ? Long.MAX_VALUE : 0);
    } catch (ReflectiveOperationException | SQLException | RuntimeException e) {
      LOG.debug("This driver waits a millisecond after each notification", e);
    }
  }
}
