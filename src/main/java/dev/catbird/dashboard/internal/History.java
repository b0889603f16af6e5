package dev.catbird.dashboard.internal;

import dev.catbird.Operations;
import dev.catbird.error.CatbirdException;
import dev.catbird.job.Throughput;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The counts behind the charts. Each ended job is counted once, however many visitors look. A page
 * waits for a small read only; if that is not enough, a short-lived thread goes on, and until then
 * the bars are marked as incomplete.
 */
final class History {
  private static final Logger LOG = LoggerFactory.getLogger("dev.catbird.dashboard");

  private static final int FOR_A_PAGE = 1000;
  private static final int IN_THE_BACKGROUND = 25_000;
  private static final Duration BACKGROUND_TURN = Duration.ofMillis(250);

  /** A job's time of ending lies a little before its commit. */
  private static final Duration COMMIT_DELAY = Duration.ofSeconds(2);

  private record Gap(Instant from, Instant until) {}

  private final Operations operations;
  private final Map<Range, NavigableMap<Instant, Map<String, Activity.Tally>>> bars =
      new EnumMap<>(Range.class);

  /** What is still to be counted between {@code oldest} and {@code newest}, the latest first. */
  private final Deque<Gap> gaps = new ArrayDeque<>();

  private Instant oldest = Instant.MAX;
  private Instant newest = Instant.MIN;
  private boolean counting;
  private long restUntil = System.nanoTime();

  History(Operations operations) {
    this.operations = operations;
  }

  Activity read(Range range, Instant now) {
    if (takeTurn(range, now)) {
      long began = System.nanoTime();
      boolean more = false;
      try {
        // A longer range than before leaves a gap at each end.
        more = countNext(FOR_A_PAGE) && (range == Range.FIVE_MINUTES || countNext(FOR_A_PAGE));
      } finally {
        if (more) {
          Thread thread = new Thread(() -> goOn(began), "catbird-dashboard-history");
          thread.setDaemon(true);
          thread.start();
        } else {
          endTurn(began);
        }
      }
    }
    return activity(range, now);
  }

  private void goOn(long began) {
    try {
      boolean more;
      do {
        more = countNext(IN_THE_BACKGROUND);
      } while (more && System.nanoTime() - began < BACKGROUND_TURN.toNanos());
    } catch (CatbirdException | IllegalStateException e) {
      LOG.warn("The dashboard's charts will be counted later: {}", e.getMessage());
    } finally {
      endTurn(began);
    }
  }

  private synchronized boolean takeTurn(Range range, Instant now) {
    Instant start = range.start(now);
    if (counting || (System.nanoTime() - restUntil < 0 && !start.isBefore(oldest))) {
      return false;
    }
    Instant horizon = Range.DAY.start(now);
    if (newest.isBefore(horizon)) {
      oldest = start;
      newest = start;
    }
    Instant until = now.minus(COMMIT_DELAY);
    if (until.isAfter(newest)) {
      gaps.addFirst(new Gap(newest, until));
      newest = until;
    }
    if (start.isBefore(oldest)) {
      gaps.addLast(new Gap(start, oldest));
      oldest = start;
    }
    gaps.removeIf(gap -> gap.until().isBefore(horizon));
    bars.forEach((each, kept) -> kept.headMap(each.start(now)).clear());
    counting = true;
    return true;
  }

  private synchronized void endTurn(long began) {
    counting = false;
    restUntil = System.nanoTime() + Shared.restAfter(began).toNanos();
  }

  /** Counts the latest gap, or its end, and says whether any is left. */
  private boolean countNext(int limit) {
    Gap gap;
    synchronized (this) {
      gap = gaps.peekFirst();
    }
    return gap != null
        && add(
            gap, operations.throughput(gap.from(), gap.until(), Range.FIVE_MINUTES.step(), limit));
  }

  private synchronized boolean add(Gap gap, Throughput counted) {
    gaps.removeFirst();
    if (counted.from().isAfter(gap.from())) {
      gaps.addFirst(new Gap(gap.from(), counted.from()));
    }
    for (Range range : Range.values()) {
      Instant start = range.start(newest);
      for (Throughput.Step step : counted.steps()) {
        if (!step.start().isBefore(start)) {
          bars(range)
              .computeIfAbsent(range.floor(step.start()), time -> new HashMap<>())
              .merge(step.queue(), Activity.Tally.of(step), Activity.Tally::plus);
        }
      }
    }
    return !gaps.isEmpty();
  }

  private synchronized Activity activity(Range range, Instant now) {
    List<Activity.Step> steps = new ArrayList<>();
    for (Instant time = range.start(now); !time.isAfter(now); time = time.plus(range.step())) {
      Instant start = time;
      Instant end = start.plus(range.step());
      boolean counted =
          !start.isBefore(oldest)
              && gaps.stream()
                  .noneMatch(gap -> gap.from().isBefore(end) && gap.until().isAfter(start));
      steps.add(
          new Activity.Step(
              start,
              Map.copyOf(bars(range).getOrDefault(start, Map.of())),
              counted,
              end.isAfter(newest)));
    }
    return new Activity(range, steps);
  }

  private NavigableMap<Instant, Map<String, Activity.Tally>> bars(Range range) {
    return bars.computeIfAbsent(range, unused -> new TreeMap<>());
  }
}
