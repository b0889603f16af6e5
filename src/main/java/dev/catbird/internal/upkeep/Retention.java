package dev.catbird.internal.upkeep;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.catbird.internal.loop.Step;
import dev.catbird.internal.store.Database;
import dev.catbird.internal.store.JobPruning;
import dev.catbird.internal.store.Partitions;
import dev.catbird.internal.store.StreamPruning;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Removes the old ended jobs of the queues that a runtime serves, and old messages if asked. */
public final class Retention implements Step {
  private static final long QUICKEST = Duration.ofMillis(500).toNanos();
  private static final long SLOWEST = Duration.ofSeconds(5).toNanos();
  private static final long SLOWEST_WHEN_QUIET = Duration.ofSeconds(30).toNanos();

  private final Database database;
  private final List<Queue> queues;
  private final @Nullable Duration streamAge;
  private final long interval;

  /** After a pass that removed nothing. */
  private final long quietInterval;

  private long nextPass = System.nanoTime();
  private boolean removed;
  private @Nullable JobPruning pass;
  private boolean declared;

  public Retention(Database database, List<Queue> queues, @Nullable Duration streamAge) {
    this.database = database;
    this.streamAge = streamAge;
    this.queues = queues;
    long shortest =
        Stream.concat(
                Stream.ofNullable(streamAge),
                queues.stream()
                    .flatMap(
                        q -> Stream.concat(Stream.of(q.retention()), q.failedRetention().stream())))
            .mapToLong(NANOSECONDS::convert)
            .min()
            .orElse(Long.MAX_VALUE);
    this.interval = Math.max(QUICKEST, Math.min(SLOWEST, shortest));
    this.quietInterval = Math.max(interval, Math.min(SLOWEST_WHEN_QUIET, shortest / 10));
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
    long rest = morePartitions ? 0 : interval;
    if (pass == null) {
      if (nextPass - System.nanoTime() > 0) {
        return rest;
      }
      pass = newPass();
      removed = false;
    }
    if (!pass.isDone()) {
      removed |= pass.next(database) > 0;
    }
    boolean moreMessages = streamAge != null && StreamPruning.next(database, streamAge) > 0;
    removed |= moreMessages;
    if (moreMessages || !pass.isDone()) {
      return 0;
    }
    pass = null;
    nextPass = System.nanoTime() + (removed ? 0 : quietInterval - interval);
    return rest;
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
