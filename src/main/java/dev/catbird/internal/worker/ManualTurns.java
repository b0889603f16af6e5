package dev.catbird.internal.worker;

import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Claims.Allowance;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.LimitedClaims.Claimed;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Place;
import dev.catbird.internal.store.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Takes the queues' steps in turn on the calling thread, one call of a handler at a time. The order
 * is fixed: by priority within a queue, and between queues the job that has been due longest.
 */
final class ManualTurns {
  private static final long HORIZON_MICROS = Micros.of(Duration.ofDays(100 * 365));

  /** A key that an open transaction has locked is hinted again for ever. */
  private static final int MOST_GATE_PASSES = 10;

  private final Map<String, QueueWorker> workers;
  private final Shared shared;
  private final Scout scout;
  private final Consumer<Hint> onHint;

  /** What the last turn saw coming: jobs that are due later, and rate limits that will lift. */
  private final List<Long> waitsMicros = new ArrayList<>();

  ManualTurns(Map<String, QueueWorker> workers, Shared shared, Scout scout, Consumer<Hint> onHint) {
    this.workers = workers;
    this.shared = shared;
    this.scout = scout;
    this.onHint = onHint;
  }

  List<Hint> survey() {
    List<Hint> hints = scout.look(HORIZON_MICROS).stream().map(Survey.Finding::hint).toList();
    hints.forEach(onHint);
    return hints;
  }

  /** Claims, runs and settles the next job or batch. Says whether there was one. */
  boolean runNext() {
    // An outcome may be left that an open transaction kept from being written.
    settle();
    waitsMicros.clear();
    Map<String, List<Place>> due = new HashMap<>();
    for (Hint hint : openKeys()) {
      if (hint instanceof Hint.Jobs lane && lane.waitMicros() > 0) {
        waitsMicros.add(lane.waitMicros());
      } else if (hint instanceof Hint.Jobs lane) {
        due.computeIfAbsent(lane.queue(), queue -> new ArrayList<>()).add(lane.from());
      }
    }
    due.values().forEach(lanes -> lanes.sort(Comparator.naturalOrder()));
    return due.entrySet().stream()
        .sorted(
            Comparator.comparing(
                queue -> queue.getValue().get(0),
                Comparator.comparingLong(Place::dueAt).thenComparingLong(Place::id)))
        .anyMatch(queue -> run(worker(queue.getKey()), queue.getValue()));
  }

  Optional<Duration> untilDue() {
    return waitsMicros.stream().min(Long::compare).map(Micros::toDuration);
  }

  /** Answers with what there is to do afterwards. */
  private List<Hint> openKeys() {
    List<Hint> hints = survey();
    for (int i = 0;
        i < MOST_GATE_PASSES && hints.stream().anyMatch(Hint.Keys.class::isInstance);
        i++) {
      workers.values().forEach(worker -> worker.gate().loop().turnIfWoken());
      hints = survey();
    }
    return hints;
  }

  private boolean run(QueueWorker worker, List<Place> lanes) {
    List<ClaimedJob> jobs =
        new ArrayList<>(worker.isOpen() ? claim(worker, worker.typeNames(), lanes, 1) : List.of());
    if (jobs.isEmpty()) {
      return false;
    }
    Registration<?> first = worker.registration(jobs.get(0).type());
    if (first.batchSize() > 1) {
      Set<String> names =
          worker.typeNames().stream()
              .filter(name -> worker.registration(name).equals(first))
              .collect(Collectors.toSet());
      jobs.addAll(claim(worker, names, lanes, first.batchSize() - 1));
    }
    worker.runHere(jobs);
    shared.progress().loop().turnIfWoken();
    settle();
    return true;
  }

  private List<ClaimedJob> claim(
      QueueWorker worker, Set<String> types, List<Place> lanes, int most) {
    Allowance allowance = new Allowance(most, most, Long.MAX_VALUE, true, false);
    Claimed claimed = worker.claims().claim(worker.lease(), types, lanes, allowance);
    if (claimed.overRate()) {
      waitsMicros.add(claimed.waitMicros());
    }
    return claimed.jobs();
  }

  private void settle() {
    shared.settler().loops().forEach(Loop::turn);
  }

  private QueueWorker worker(String queue) {
    return Objects.requireNonNull(workers.get(queue));
  }
}
