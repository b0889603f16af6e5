package dev.catbird.faultrun;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Times each recovery: from the end of a fault until every job that was stored by then has ended, a
 * later one has too, and every subscription has passed what was then the end of the stream.
 */
final class Recoveries implements AutoCloseable {
  private static final String FRONTS =
      """
      SELECT (SELECT min(id) FROM catbird.cb_jobs), (SELECT max(id) FROM catbird.cb_jobs),
             (SELECT max(id) FROM catbird.cb_job_results),
             (SELECT min(position) FROM catbird.cb_cursors),
             (SELECT max(last_position) FROM catbird.cb_runs),
             (SELECT format('%s jobs that were %s', type,
                            CASE WHEN lost_claims > 1 THEN 'lost twice or more'
                                 WHEN blocked THEN 'waiting' WHEN token > 0 THEN 'claimed' ELSE 'unclaimed' END)
              FROM catbird.cb_jobs ORDER BY id LIMIT 1)""";

  /** {@code heldBy} is what it was most often seen to wait for. */
  record Recovery(Fault fault, boolean alone, Duration took, String heldBy) {}

  private record Fronts(
      long oldestLive, long newest, long newestEnded, long read, long published, String oldest) {
    Optional<String> behind(Fronts then) {
      if (oldestLive != 0 && oldestLive <= then.newest) {
        return Optional.of(oldest);
      }
      if (newestEnded <= then.newest) {
        return Optional.of("a later job");
      }
      return read < then.published ? Optional.of("a subscription") : Optional.empty();
    }
  }

  private static final class Pending {
    private final Fault fault;
    private final boolean alone;
    private final long since = System.nanoTime();
    private final Map<String, Integer> waits = new HashMap<>(Map.of("nothing", 0));
    private Fronts then;

    Pending(Fault fault, boolean alone) {
      this.fault = fault;
      this.alone = alone;
    }
  }

  private final Cluster cluster;
  private final Queue<Pending> pending = new ConcurrentLinkedQueue<>();
  private final List<Recovery> timed = new CopyOnWriteArrayList<>();
  private final Thread watcher = new Thread(this::watch, "recoveries");

  Recoveries(Cluster cluster) {
    this.cluster = cluster;
    watcher.setDaemon(true);
    watcher.start();
  }

  void faultEnded(Fault fault, boolean alone) {
    pending.add(new Pending(fault, alone));
  }

  boolean areComplete() {
    return pending.isEmpty();
  }

  List<Recovery> timed() {
    return List.copyOf(timed);
  }

  @Override
  public void close() throws InterruptedException {
    watcher.interrupt();
    watcher.join();
  }

  private void watch() {
    try {
      while (true) {
        try (Connection connection = cluster.primary().connect();
            PreparedStatement fronts = connection.prepareStatement(FRONTS)) {
          while (true) {
            look(fronts);
            Thread.sleep(50);
          }
        } catch (SQLException serverIsAway) {
          Thread.sleep(50);
        }
      }
    } catch (InterruptedException closed) {
      // The run is over.
    }
  }

  private void look(PreparedStatement fronts) throws SQLException {
    List<Pending> waiting = List.copyOf(pending);
    if (waiting.isEmpty()) {
      return;
    }
    Fronts now;
    try (ResultSet row = fronts.executeQuery()) {
      row.next();
      long newest = Math.max(row.getLong(2), row.getLong(3));
      now =
          new Fronts(
              row.getLong(1),
              newest,
              row.getLong(3),
              row.getLong(4),
              row.getLong(5),
              row.getString(6));
    }
    for (Pending one : waiting) {
      if (one.then == null) {
        one.then = now;
      } else {
        now.behind(one.then)
            .ifPresentOrElse(what -> one.waits.merge(what, 1, Integer::sum), () -> end(one));
      }
    }
  }

  private void end(Pending one) {
    Duration took = Duration.ofNanos(System.nanoTime() - one.since);
    String heldBy = Collections.max(one.waits.entrySet(), Map.Entry.comparingByValue()).getKey();
    timed.add(new Recovery(one.fault, one.alone, took, heldBy));
    pending.remove(one);
  }
}
