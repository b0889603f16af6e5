package dev.catbird.internal.upkeep;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.JobPruning;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.List;

/** Removes the old ended jobs of the queues that a runtime serves. */
public final class Retention implements Step {
  private static final long QUICKEST = Duration.ofMillis(500).toNanos();
  private static final long SLOWEST = Duration.ofSeconds(5).toNanos();

  private final Database database;
  private final List<Queue> queues;
  private final long interval;
  private JobPruning pass;

  public Retention(Database database, List<Queue> queues) {
    this.database = database;
    this.queues = queues;
    this.pass = new JobPruning(queues);
    long shortest = SLOWEST;
    for (Queue queue : queues) {
      shortest = Math.min(shortest, queue.retention().toNanos());
      shortest = Math.min(shortest, queue.failedRetention().map(Duration::toNanos).orElse(SLOWEST));
    }
    this.interval = Math.max(QUICKEST, shortest);
  }

  /** Removes everything that is past these queues' retention, and says how many jobs that was. */
  public static long prune(Database database, List<Queue> queues) {
    long removed = 0;
    for (JobPruning pass = new JobPruning(queues); !pass.isDone(); ) {
      removed += database.run(pass::next);
    }
    return removed;
  }

  @Override
  public long run() {
    database.perform(pass::next);
    if (!pass.isDone()) {
      return 0;
    }
    pass = new JobPruning(queues);
    return interval;
  }
}
