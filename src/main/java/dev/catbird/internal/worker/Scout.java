package dev.catbird.internal.worker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Survey;
import dev.catbird.internal.store.Survey.Finding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * The polling underneath the wake-ups: one statement looks at all of a runtime's queues from their
 * heads, and so finds late commits, delayed jobs and whatever no hint told of. It also looks out
 * for the other parts, which therefore need not poll.
 */
final class Scout implements Step {
  private static final long QUICKEST = MILLISECONDS.toNanos(50);
  private static final long SLOWEST = MILLISECONDS.toNanos(500);
  private static final long PATIENCE = MILLISECONDS.toNanos(1000);

  /** A job that is due this soon gets a timer, and so starts on time. */
  private static final long HORIZON_MICROS = 1_500_000;

  private final Database database;
  private final Map<String, QueueWorker> workers;
  private final List<String> types;
  private final Survey.Scope scope;
  private final Consumer<Hint> onHint;
  private long lastCost;
  private long cost;

  Scout(
      Database database,
      Map<String, QueueWorker> workers,
      Survey.Scope scope,
      Consumer<Hint> onHint) {
    this.scope = scope;
    this.onHint = onHint;
    this.database = database;
    this.workers = workers;
    this.types = workers.values().stream().flatMap(worker -> worker.typeNames().stream()).toList();
  }

  @Override
  public long run() {
    for (Finding finding : look(HORIZON_MICROS)) {
      if (finding.suspect() && finding.hint() instanceof Hint.Jobs jobs) {
        Objects.requireNonNull(workers.get(jobs.queue())).claims().suspectAt(jobs.from());
      }
      onHint.accept(finding.hint());
    }
    long idle = Long.MAX_VALUE;
    for (QueueWorker worker : workers.values()) {
      worker.claims().surveyed();
      idle = Math.min(idle, System.nanoTime() - worker.lastClaim());
    }
    // The head is costly while dead index entries cannot be cleaned. It gets a fortieth of the
    // time, and up to a fifth where that would leave a late commit waiting over a second.
    long budget = Math.max(5 * cost, Math.min(PATIENCE, 40 * cost));
    return Math.max(budget, Math.min(SLOWEST, Math.max(QUICKEST, idle / 4)));
  }

  /** Surveys the queues, and tells their workers of pauses and limits. */
  List<Finding> look(long horizonMicros) {
    List<Finding> findings = database.run(session -> survey(session, horizonMicros));
    Map<String, Hint.Restricted> restricted = new HashMap<>();
    findings.forEach(
        finding -> {
          if (finding.hint() instanceof Hint.Restricted queue) {
            restricted.put(queue.queue(), queue);
          }
        });
    workers.forEach(
        (name, worker) -> {
          Hint.Restricted queue =
              restricted.getOrDefault(name, new Hint.Restricted(name, false, false));
          worker.restrict(queue.paused(), queue.limited());
        });
    return findings;
  }

  private List<Finding> survey(Session session, long horizonMicros) {
    long started = System.nanoTime();
    List<Finding> findings = Survey.take(session, workers.keySet(), types, horizonMicros, scope);
    long took = System.nanoTime() - started;
    // The lesser of two, so that one hiccup does not slow the polling.
    cost = Math.min(took, lastCost);
    lastCost = took;
    return findings;
  }
}
