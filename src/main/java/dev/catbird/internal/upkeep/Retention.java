package dev.catbird.internal.upkeep;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.JobPruning;
import dev.catbird.internal.store.Partitions;
import dev.catbird.internal.store.StreamPruning;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes the old ended jobs of the queues that a runtime serves, and old messages if asked. */
public final class Retention implements Step {
  private static final long QUICKEST = Duration.ofMillis(500).toNanos();
  private static final long SLOWEST = Duration.ofSeconds(5).toNanos();

  private final Database database;
  private final List<Queue> queues;
  private final @Nullable Duration streamAge;
  private final long interval;
  private @Nullable JobPruning pass;
  private boolean declared;

  public Retention(Database database, List<Queue> queues, @Nullable Duration streamAge) {
    this.database = database;
    this.streamAge = streamAge;
    this.queues = queues;
    long shortest = streamAge == null ? SLOWEST : Math.min(SLOWEST, streamAge.toNanos());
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
      removed += pass.next(database);
    }
    return removed;
  }

  /** Removes the messages that are this old and that every subscription has read. */
  public static long prune(Database database, Duration streamAge) {
    long removed = 0;
    for (long batch = 1; batch > 0; removed += batch) {
      batch = StreamPruning.next(database, streamAge);
    }
    return removed;
  }

  @Override
  public long run() {
    boolean morePartitions = database.schema().isPartitioned() && turnPartitions();
    if (pass == null) {
      pass = newPass();
    }
    if (!pass.isDone()) {
      pass.next(database);
    }
    boolean moreMessages = streamAge != null && StreamPruning.next(database, streamAge) > 0;
    if (moreMessages || !pass.isDone()) {
      return 0;
    }
    pass = null;
    return morePartitions ? 0 : interval;
  }

  private boolean turnPartitions() {
    if (!declared) {
      database.perform(session -> Partitions.declare(session, queues));
      declared = true;
    }
    return Partitions.turn(database);
  }

  private JobPruning newPass() {
    return database.schema().isPartitioned()
        ? new JobPruning(queues, database.run(session -> Partitions.sparedFrom(session, queues)))
        : new JobPruning(queues);
  }
}
