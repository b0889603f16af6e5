package dev.catbird.internal.worker;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Heartbeats;
import dev.catbird.internal.store.ReservedConnection;
import dev.catbird.internal.store.Session;
import dev.catbird.job.Queue;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Renews the leases of all of a runtime's queues in one statement, and replaces lapsed ones. */
final class Heartbeat implements Step {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
  private static final Duration SLOWEST = Duration.ofSeconds(6);

  private final ReservedConnection connection;
  private final Collection<QueueWorker> workers;
  private final Duration interval;
  private final String process = ManagementFactory.getRuntimeMXBean().getName();

  Heartbeat(ReservedConnection connection, Collection<QueueWorker> workers, Duration interval) {
    this.connection = connection;
    this.workers = workers;
    this.interval = interval;
  }

  /** Five beats to the shortest claim duration: one can time out, and the next still be in time. */
  static Duration interval(List<Queue> queues) {
    return queues.stream()
        .map(queue -> queue.claimDuration().dividedBy(5))
        .filter(fifth -> fifth.compareTo(SLOWEST) < 0)
        .min(Comparator.naturalOrder())
        .orElse(SLOWEST);
  }

  @Override
  public long run() {
    List<Long> ids = workers.stream().map(worker -> worker.lease().workerId).toList();
    Set<Long> renewed = Set.copyOf(connection.run(session -> Heartbeats.renew(session, ids)));
    List<QueueWorker> lapsed = new ArrayList<>(workers);
    lapsed.removeIf(worker -> renewed.contains(worker.lease().workerId));
    if (!lapsed.isEmpty()) {
      LOG.warn(
          "This process was silent for longer than its claim duration, and lost its jobs on {}.",
          lapsed.stream().map(QueueWorker::queue).toList());
      lapsed.forEach(QueueWorker::lapse);
      register(lapsed);
    }
    return interval.toNanos();
  }

  void register(Collection<QueueWorker> which) {
    List<Queue> queues = which.stream().map(QueueWorker::queue).toList();
    Map<String, Long> ids = connection.run(s -> Heartbeats.register(s, queues, process));
    which.forEach(worker -> worker.leased(Objects.requireNonNull(ids.get(worker.queue().name()))));
  }

  void retire(Session session) {
    List<Long> clean = new ArrayList<>();
    List<Long> unclean = new ArrayList<>();
    for (QueueWorker worker : workers) {
      boolean ownsNothing = worker.capacity().allSettled() && worker.claims().isSettled();
      (ownsNothing ? clean : unclean).add(worker.lease().workerId);
    }
    Heartbeats.retire(session, clean, unclean);
  }
}
