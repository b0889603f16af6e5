package dev.catbird.internal.client;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.error.PositionExpiredException;
import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.loop.Trouble;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Positions;
import dev.catbird.internal.store.StreamReads;
import dev.catbird.stream.internal.Patterns;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives positions and watches the stream's end, for as long as anything in this process follows it.
 * However many followers there are, they share its one query.
 */
public final class Sequencer {
  private static final long QUICKEST = MILLISECONDS.toNanos(5);

  /** For this long after activity it looks again by itself, for messages that sent no hint. */
  private static final long ALERT = MILLISECONDS.toNanos(500);

  private static final long PACE_PER_MESSAGE = MICROSECONDS.toNanos(250);

  /** With this many followers, one read of the new topics is cheaper than a read by each. */
  private static final int MANY = 5;

  private static final int MOST_SCREENED = 2000;

  /** A runtime, or a reader that waits. */
  public interface Follower {
    /**
     * A pass has ended, and the stream ends at {@code last}.
     *
     * @param topics if known, those of all messages after {@code previous}
     */
    void passed(long previous, long last, @Nullable Set<String> topics);

    /** The longest that this follower lets the stream go unwatched. */
    long patience();

    default void failed(Throwable error) {}
  }

  private final Database database;

  private final Set<Follower> followers = ConcurrentHashMap.newKeySet();
  private final Supervisor supervisor =
      new Supervisor((part, error) -> followers.forEach(follower -> follower.failed(error)));
  private final Loop loop = supervisor.loop("sequencer", this::step);
  private volatile long lastActivity = System.nanoTime();
  private volatile long last;
  private volatile boolean closed;

  Sequencer(Database database) {
    this.database = database.impatient(Duration.ofSeconds(60));
  }

  /** The follower hears of every pass that begins after this call. */
  public void follow(Follower follower) {
    followers.add(follower);
    loop.start().wake();
    if (closed) {
      dismiss(follower);
    }
  }

  public void unfollow(Follower follower) {
    followers.remove(follower);
  }

  /** Something has been published, or soon will be. */
  public void nudge() {
    lastActivity = System.nanoTime();
    loop.wake();
  }

  /** Makes a pass if the stream is not as the last one left it. */
  public void seen(Hint.StreamEnd end) {
    if (end.awaiting() || end.last() != last) {
      loop.wake();
    }
  }

  public List<Trouble> troubles() {
    return supervisor.troubles();
  }

  void close() {
    closed = true;
    loop.stop();
    followers.forEach(Sequencer::dismiss);
  }

  /** Ends a wait, so that the reader finds out about the closing. */
  private static void dismiss(Follower follower) {
    follower.passed(0, Long.MAX_VALUE, null);
  }

  private long step() {
    List<Follower> told = List.copyOf(followers);
    if (told.isEmpty()) {
      return Step.UNTIL_WOKEN;
    }
    Positions.Pass pass = Positions.sequence(database);
    long previous = last;
    last = pass.last();
    Set<String> topics = told.size() < MANY ? null : topicsBetween(previous, pass.last());
    told.forEach(follower -> follower.passed(previous, pass.last(), topics));
    if (Positions.index(database, pass) || pass.more()) {
      return 0;
    }
    // Messages that trickle in are left to gather: a pass for each would slow their writers down.
    if (pass.given() > 1) {
      loop.pause(Math.min(QUICKEST, pass.given() * PACE_PER_MESSAGE));
    }
    if (pass.last() != previous) {
      lastActivity = System.nanoTime();
    }
    long patience = told.stream().mapToLong(Follower::patience).min().orElse(QUICKEST);
    long quiet = System.nanoTime() - lastActivity;
    return quiet > ALERT ? patience : Math.min(patience, Math.max(QUICKEST, quiet));
  }

  private @Nullable Set<String> topicsBetween(long previous, long end) {
    if (previous == 0 || end <= previous || end - previous > MOST_SCREENED) {
      return null;
    }
    try {
      return StreamReads.read(database, previous, (int) (end - previous), Patterns.ALL, false)
          .found()
          .stream()
          .map(found -> found.envelope().topic())
          .collect(Collectors.toSet());
    } catch (PositionExpiredException e) {
      // Each follower finds that out for itself.
      return null;
    }
  }
}
