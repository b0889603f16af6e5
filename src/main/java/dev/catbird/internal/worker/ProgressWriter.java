package dev.catbird.internal.worker;

import dev.catbird.internal.loop.Loop;
import dev.catbird.internal.loop.Step;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Database;
import dev.catbird.job.Progress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Writes the latest progress of each job, so that a handler neither waits nor needs a connection.
 */
final class ProgressWriter {
  private static final long GAP = TimeUnit.MILLISECONDS.toNanos(100);

  private final Database database;
  private final Loop loop;
  private final Map<Attempt<?>, Progress> latest = new ConcurrentHashMap<>();

  ProgressWriter(Database database, Supervisor supervisor) {
    this.database = database;
    this.loop = supervisor.loop("progress", this::step);
  }

  Loop loop() {
    return loop;
  }

  void report(Attempt<?> job, Progress progress) {
    latest.put(job, progress);
    loop.wake();
  }

  /** The job has left this process. */
  void forget(Attempt<?> job) {
    if (!latest.isEmpty()) {
      latest.remove(job);
    }
  }

  private long step() {
    if (latest.isEmpty()) {
      return Step.UNTIL_WOKEN;
    }
    latest.forEach(
        (job, progress) -> {
          JobEvents.writeProgress(job, database, progress);
          latest.remove(job, progress);
        });
    loop.pause(GAP);
    return 0;
  }
}
