package dev.catbird.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

  private static final Pattern SENDER_AND_HINT =
      Pattern.compile("(\\d{1,18}) (.+)", Pattern.DOTALL);

  /** As {@code cb_wake} writes it: priority, due time, the time of sending, queue. */
  private static final Pattern JOBS =
      Pattern.compile("jobs (-?\\d{1,10}) (\\d{1,18}) (\\d{1,18}) (.+)", Pattern.DOTALL);

  private Notifications() {}

  public static void send(Session session, long sender, Collection<Hint.Jobs> hints) {
    session.execute(
        SEND,
        sender,
        Columns.texts(hints, Hint.Jobs::queue),
        Columns.ints(hints, hint -> hint.from().priority()),
        Columns.longs(hints, hint -> hint.from().dueAt()));
  }

  /**
   * Starts listening, and says whether it did. Behind a pooler, which makes up the process id that
   * it tells the driver, it does not unless {@code regardless}: notifications would go to whichever
   * client has that server connection next, and pile up in its driver.
   */
  public static boolean listen(Session session, boolean regardless) {
    return listen(session, channel(session), regardless);
  }

  /** The same on another channel, whose name needs no quoting. */
  public static boolean listen(Session session, String channel, boolean regardless) {
    if (!regardless
        && !session.one(BACKEND, row -> row.getInt(1) == driver(session).getBackendPID())) {
      return false;
    }
    session.execute("LISTEN " + channel);
    PromptReads.set(session.connection(), true);
    return true;
  }

  /** Stops listening and drops what has arrived, so that the connection can go back to a pool. */
  public static void unlisten(Session session) {
    unlisten(session, channel(session));
  }

  public static void unlisten(Session session, String channel) {
    session.execute("UNLISTEN " + channel);
    await(session, -1);
    PromptReads.set(session.connection(), false);
  }

  /** Waits up to {@code millis} for hints, and leaves out those that {@code self} sent. */
  public static List<Hint> receive(Session session, int millis, long self) {
    List<Hint> hints = new ArrayList<>();
    for (PGNotification notification : await(session, millis)) {
      Matcher parts = SENDER_AND_HINT.matcher(notification.getParameter());
      if (parts.matches() && Long.parseLong(parts.group(1)) != self) {
        parse(parts.group(2)).ifPresent(hints::add);
      }
    }
    return hints;
  }

  /** Waits up to {@code millis} for notifications of any kind. */
  public static PGNotification[] await(Session session, int millis) {
    try {
      return driver(session).getNotifications(millis);
    } catch (SQLException e) {
      throw SqlErrors.translate(e, session.schema());
    }
  }

  /** Any role can notify on any channel, so what is not ours is passed over. */
  private static Optional<Hint> parse(String text) {
    Matcher jobs = JOBS.matcher(text);
    if (jobs.matches()) {
      return Optional.of(
          Hint.of(
              jobs.group(4),
              (int) Long.parseLong(jobs.group(1)),
              Long.parseLong(jobs.group(2)),
              Long.parseLong(jobs.group(3))));
    }
    if (text.startsWith("keys ")) {
      return Optional.of(new Hint.Keys(text.substring("keys ".length())));
    }
    return Stream.<Hint>of(Hint.Other.values())
        .filter(other -> other.toString().equalsIgnoreCase(text))
        .findFirst();
  }

  private static String channel(Session session) {
    return session.one(CHANNEL, row -> row.getString(1));
  }

  private static PGConnection driver(Session session) throws SQLException {
    return session.connection().unwrap(PGConnection.class);
  }
}
