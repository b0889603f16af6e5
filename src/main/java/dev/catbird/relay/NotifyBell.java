package dev.catbird.relay;

import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Notifications;
import dev.catbird.internal.store.ReservedConnection;
import java.util.concurrent.TimeUnit;

/** Hears the outbox's trigger, on a connection that it keeps. */
final class NotifyBell implements Bell {
  /** The longest that closing waits for the connection. */
  private static final int TURN_MILLIS = 50;

  /** A connection that died without a reset stays silent, so it is asked something now and then. */
  private static final long PROBE = TimeUnit.SECONDS.toNanos(10);

  private final String channel;
  private final Runnable ring;
  private final ReservedConnection connection;
  private volatile boolean listening = true;
  private long probed = System.nanoTime();

  NotifyBell(Database database, String channel, Runnable ring) {
    this.channel = channel;
    this.ring = ring;
    this.connection =
        new ReservedConnection(
            database,
            session -> {
              listening = Notifications.listen(session, channel, false);
              ring.run();
            });
  }

  @Override
  public long run() {
    if (System.nanoTime() - probed > PROBE) {
      probed = System.nanoTime();
      connection.run(session -> session.test("SELECT true"));
    }
    if (connection.run(session -> Notifications.await(session, TURN_MILLIS).length > 0)) {
      ring.run();
    }
    return listening ? 0 : UNTIL_WOKEN;
  }

  @Override
  public void close() throws InterruptedException {
    connection.close(
        session -> {
          if (listening) {
            Notifications.unlisten(session, channel);
          }
        });
  }
}
