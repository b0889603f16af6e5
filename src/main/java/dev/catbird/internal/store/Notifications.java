package dev.catbird.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** Hints that travel between processes by {@code NOTIFY}. */
public final class Notifications {
  /** The sender of a hint that no process was given in memory. */
  public static final long NOBODY = 0;

  private static final String CHANNEL = "SELECT cb_channel()";
  private static final String BACKEND = "SELECT pg_backend_pid()";

  private static final String SEND =
      """
      SELECT cb_wake(?, queue, priority, cb_time(due_at))
      FROM unnest(?::text[], ?::int[], ?::bigint[]) AS a (queue, priority, due_at)""";

  /** As {@code cb_wake} writes it: sender, priority, due time, the time of sending, queue. */
  private static final Pattern PAYLOAD =
      Pattern.compile("(\\d{1,18}) (-?\\d{1,10}) (\\d{1,18}) (\\d{1,18}) (.+)", Pattern.DOTALL);

  private Notifications() {}

  public static void send(Session session, long sender, Collection<Hint> hints) {
    session.execute(
        SEND,
        sender,
        Columns.texts(hints, Hint::queue),
        Columns.ints(hints, hint -> hint.from().priority()),
        Columns.longs(hints, hint -> hint.from().dueAt()));
  }

  /**
   * Starts listening, and says whether it did. Behind a pooler, which makes up the process id that
   * it tells the driver, it does not unless {@code regardless}: notifications would go to whichever
   * client has that server connection next, and pile up in its driver.
   */
  public static boolean listen(Session session, boolean regardless) {
    if (!regardless
        && !session.one(BACKEND, row -> row.getInt(1) == driver(session).getBackendPID())) {
      return false;
    }
    session.execute("LISTEN " + channel(session));
    return true;
  }

  /** Stops listening and drops what has arrived, so that the connection can go back to a pool. */
  public static void unlisten(Session session) {
    session.execute("UNLISTEN " + channel(session));
    receive(session, -1, NOBODY);
  }

  /** Waits up to {@code millis} for hints, and leaves out those that {@code self} sent. */
  public static List<Hint> receive(Session session, int millis, long self) {
    List<Hint> hints = new ArrayList<>();
    try {
      for (PGNotification notification : driver(session).getNotifications(millis)) {
        // Any role can notify on any channel, so what is not ours is passed over.
        Matcher parts = PAYLOAD.matcher(notification.getParameter());
        if (parts.matches() && Long.parseLong(parts.group(1)) != self) {
          hints.add(
              Hint.of(
                  parts.group(5),
                  (int) Long.parseLong(parts.group(2)),
                  Long.parseLong(parts.group(3)),
                  Long.parseLong(parts.group(4))));
        }
      }
    } catch (SQLException e) {
      throw SqlErrors.translate(e, session.schema());
    }
    return hints;
  }

  private static String channel(Session session) {
    return session.one(CHANNEL, row -> row.getString(1));
  }

  private static PGConnection driver(Session session) throws SQLException {
    return session.connection().unwrap(PGConnection.class);
  }
}
