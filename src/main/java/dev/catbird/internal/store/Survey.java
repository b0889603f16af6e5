package dev.catbird.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The one statement that tells a runtime which of its parts have something to do. */
public final class Survey {
  private static final String SURVEY =
      "CALL cb_survey(?::text[], ?::text[], ?, ?::text[], ?::text[], NULL, NULL, NULL)";

  private static final String OF_QUEUE = "SELECT * FROM cb_find_work(ARRAY[?::text], ?::text[], 0)";

  private static final Pattern NUMBER = Pattern.compile("-?\\d+");

  /** What a runtime has declared besides its jobs, by name. */
  public record Scope(List<String> subscriptions, List<String> schedules) {}

  /** Something that the survey found. For a lane, its first unclaimed job may be a suspect. */
  public record Finding(Hint hint, boolean suspect) {}

  private Survey() {}

  /** The heads of all lanes with a job of these types due within the horizon, and all else. */
  public static List<Finding> take(
      Session session,
      Collection<String> queues,
      Collection<String> types,
      long horizonMicros,
      Scope scope) {
    return session
        .bare()
        .one(
            SURVEY,
            Survey::findings,
            queues.toArray(String[]::new),
            types.toArray(String[]::new),
            horizonMicros,
            scope.subscriptions().toArray(String[]::new),
            scope.schedules().toArray(String[]::new));
  }

  /** For a caller without a runtime: the due heads of one queue, and upkeep that is due. */
  public static List<Hint> ofQueue(Session session, String queue, Collection<String> types) {
    return session.list(
        OF_QUEUE,
        row -> finding(row.getString(1), row.getString(2), row.getString(3)).hint(),
        queue,
        types.toArray(String[]::new));
  }

  private static List<Finding> findings(ResultSet row) throws SQLException {
    String[] kinds = (String[]) row.getArray(1).getArray();
    String[] subjects = (String[]) row.getArray(2).getArray();
    String[] details = (String[]) row.getArray(3).getArray();
    return IntStream.range(0, kinds.length)
        .mapToObj(i -> finding(kinds[i], subjects[i], details[i]))
        .toList();
  }

  private static Finding finding(String kind, String subject, String detail) {
    long[] numbers =
        NUMBER.matcher(detail).results().mapToLong(n -> Long.parseLong(n.group())).toArray();
    Hint hint =
        switch (kind) {
          case "jobs" -> {
            Place head = new Place((int) numbers[0], numbers[1], numbers[2]);
            yield new Hint.Jobs(subject, head, Math.max(0, head.dueAt() - numbers[3]));
          }
          case "keys" -> new Hint.Keys(subject);
          case "queue" -> new Hint.Restricted(subject, numbers[0] == 1, numbers[1] == 1);
          case "stream" -> new Hint.StreamEnd(numbers[0], numbers[1] == 1);
          case "cursor" -> new Hint.Cursor(subject, numbers[0], numbers[1]);
          default -> Hint.Other.valueOf(kind);
        };
    return new Finding(hint, hint instanceof Hint.Jobs && numbers[4] >= Claims.SUSPECT_AFTER);
  }
}
