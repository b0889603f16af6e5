package dev.catbird.internal.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where in a queue the next claim should look: for each priority that may have due jobs, the place
 * to go on from. Hints move a place back, claims move it forward, and a lane that stays empty is
 * forgotten. Nothing here has to be right: the scout finds whatever is missed.
 */
final class Lanes {
  /** An emptied lane is tried again after 5, 20 and 80 ms, for jobs whose hint was throttled. */
  private static final long FIRST_RETRY = MILLISECONDS.toNanos(5);

  private static final int RETRIES = 3;

  /** At the end of a lane, transactions commit out of order by about this many microseconds. */
  private static final long OVERLAP = 20_000;

  private static final int MOST_PER_CLAIM = 256;

  record Lane(Place from, long tryAt, int misses) {
    int priority() {
      return from.priority();
    }
  }

  private final Map<Integer, Lane> open = new TreeMap<>(Comparator.reverseOrder());

  /** For each priority, the first job that is known to become due later. */
  private final Map<Integer, Lane> upcoming = new HashMap<>();

  private boolean claiming;

  /** Whether no job is known to be due, and no claim is under way. */
  synchronized boolean isQuiet(long now) {
    return !claiming && nanosUntilNext(now) > 0;
  }

  synchronized void offer(Place from, long now, long wait) {
    merge(wait > 0 ? upcoming : open, new Lane(from, now + wait, 0));
  }

  synchronized long nanosUntilNext(long now) {
    long wait = Step.UNTIL_WOKEN;
    for (Map<Integer, Lane> lanes : List.of(open, upcoming)) {
      for (Lane lane : lanes.values()) {
        wait = Math.min(wait, lane.tryAt() - now);
      }
    }
    return Math.max(0, wait);
  }

  /** Takes lanes out for a claim, in claim order. Hints that arrive meanwhile are thus kept. */
  synchronized List<Lane> take(long now) {
    claiming = true;
    List<Lane> due = upcoming.values().stream().filter(lane -> lane.tryAt() - now <= 0).toList();
    for (Lane lane : due) {
      upcoming.remove(lane.priority());
      merge(open, lane);
    }
    List<Lane> taken = new ArrayList<>();
    for (var lanes = open.values().iterator(); lanes.hasNext() && taken.size() < MOST_PER_CLAIM; ) {
      taken.add(lanes.next());
      lanes.remove();
    }
    return taken;
  }

  /** Returns lanes that were taken for a claim which failed. */
  synchronized void restore(List<Lane> taken) {
    claiming = false;
    taken.forEach(lane -> merge(open, lane));
  }

  /**
   * Returns lanes after a claim.
   *
   * @param claimed the places of the jobs that it got, in claim order
   * @param full whether it stopped at a limit, so that lanes from its last job's on were not
   *     emptied
   */
  synchronized void advance(List<Lane> taken, List<Place> claimed, boolean full, long now) {
    claiming = false;
    int next = 0;
    for (Lane lane : taken) {
      int first = next;
      while (next < claimed.size() && claimed.get(next).priority() == lane.priority()) {
        next++;
      }
      int count = next - first;
      if (full && next == claimed.size()) {
        merge(open, new Lane(count == 0 ? lane.from() : claimed.get(next - 1), now, 0));
      } else if (count > 0) {
        Place end = new Place(lane.priority(), claimed.get(next - 1).dueAt() - OVERLAP, 0);
        Place from = end.compareTo(lane.from()) > 0 ? end : lane.from();
        merge(open, new Lane(from, count == 1 ? now + FIRST_RETRY : now, count == 1 ? 1 : 0));
      } else if (lane.misses() < RETRIES) {
        long wait = FIRST_RETRY << (2 * lane.misses());
        merge(open, new Lane(lane.from(), now + wait, lane.misses() + 1));
      }
    }
  }

  private static void merge(Map<Integer, Lane> lanes, Lane lane) {
    lanes.merge(
        lane.priority(),
        lane,
        (a, b) ->
            new Lane(
                a.from().compareTo(b.from()) <= 0 ? a.from() : b.from(),
                a.tryAt() - b.tryAt() <= 0 ? a.tryAt() : b.tryAt(),
                Math.min(a.misses(), b.misses())));
  }
}
