package dev.catbird.internal.wake;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Notifications;
import dev.catbird.internal.store.ReservedConnection;
import dev.catbird.internal.store.Session;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hears other processes' hints, on the runtime's reserved connection. */
public final class Listener implements Step {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);

  /** The longest that a heartbeat or a shutdown waits for the connection. It sends nothing. */
  private static final int TURN_MILLIS = 50;

  private final ReservedConnection connection;
  private final boolean direct;
  private final long self;
  private final Consumer<Hint> onHint;
  private volatile boolean listening = true;

  /**
   * {@code direct} says that the user vouches for {@code LISTEN} on this database's connections.
   */
  public Listener(Database database, boolean direct, long self, Consumer<Hint> onHint) {
    this.connection = new ReservedConnection(database, this::listen);
    this.direct = direct;
    this.self = self;
    this.onHint = onHint;
  }

  public ReservedConnection connection() {
    return connection;
  }

  @Override
  public long run() {
    if (!listening) {
      return TimeUnit.SECONDS.toNanos(1);
    }
    connection.run(session -> Notifications.receive(session, TURN_MILLIS, self)).forEach(onHint);
    return 0;
  }

  /** Gives the connection back, after a last use. */
  public void close(Consumer<Session> lastUse) throws InterruptedException {
    connection.close(
        session -> {
          lastUse.accept(session);
          if (listening) {
            Notifications.unlisten(session);
          }
        });
  }

  private void listen(Session session) {
    boolean before = listening;
    listening = Notifications.listen(session, direct);
    if (before && !listening) {
      LOG.info(
          "The database is reached through a pooler, so other processes' jobs are found by polling."
              + " To hear of them at once, give the runtime withDirectDataSource.");
    }
  }
}
