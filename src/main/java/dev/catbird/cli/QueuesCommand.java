package dev.catbird.cli;

import dev.catbird.Catbird;
import dev.catbird.job.Count;
import dev.catbird.job.JobState;
import dev.catbird.job.Limits;
import dev.catbird.job.Queue;
import dev.catbird.job.QueueStatus;
import java.time.Duration;
import java.util.EnumSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "List the queues, or pause or resume one.")
final class QueuesCommand extends OperatorCommand implements Runnable {
  QueuesCommand(Host host) {
    super(host);
  }

  @Override
  public void run() {
    Table<QueueStatus> table = new Table<QueueStatus>().column("QUEUE", QueueStatus::name);
    for (JobState state : EnumSet.range(JobState.WAITING, JobState.FAILED)) {
      table.column(state.name(), queue -> queue.counts().getOrDefault(state, new Count(0, true)));
    }
    table
        .column("OLDEST", QueueStatus::oldestReadyAge)
        .column("PROCESSES", queue -> queue.processes().size())
        .column("PAUSED", QueueStatus::isPaused)
        .column("LIMITS", queue -> queue.limits().equals(Limits.none()) ? "-" : queue.limits());
    connect(catbird -> results.list("queues", catbird.queues(), table, QueuesCommand::fields));
  }

  @Command(description = "Stop all claims on a queue. Running jobs go on.")
  void pause(
      @Parameters(paramLabel = "QUEUE", description = "The queue's name.") String name,
      @Option(
              names = "--wait",
              paramLabel = "DURATION",
              description = "Wait up to this long for its running jobs to end.")
          @Nullable Duration wait) {
    connect(
        catbird -> {
          Queue queue = existing(catbird, name);
          boolean changed = catbird.pause(queue);
          if (wait != null) {
            Ticker.during(host, "Waiting for running jobs", () -> catbird.pause(queue, wait));
          }
          results.changed("Queue", name, "paused", changed);
        });
  }

  @Command(description = "Let a paused queue's jobs be claimed again.")
  void resume(@Parameters(paramLabel = "QUEUE", description = "The queue's name.") String name) {
    connect(
        catbird ->
            results.changed("Queue", name, "active", catbird.resume(existing(catbird, name))));
  }

  // The library pauses any name, which would make a typing error look like success.
  private static Queue existing(Catbird catbird, String name) {
    if (catbird.queues().stream().noneMatch(queue -> queue.name().equals(name))) {
      throw new Failure(
          Exit.NOT_FOUND, "There is no queue \"" + name + "\". \"catbird queues\" lists them.");
    }
    return Queue.named(name);
  }

  private static Fields fields(QueueStatus queue) {
    Limits limits = queue.limits();
    return new Fields()
        .with("name", queue.name())
        .with("paused", queue.isPaused())
        .with("counts", queue.counts())
        .with("oldest_ready_seconds", queue.oldestReadyAge().map(age -> age.toMillis() / 1000.0))
        .with("completed_last_minute", queue.completedInLastMinute())
        .with("failed_last_minute", queue.failedInLastMinute())
        .with("processes", queue.processes())
        .with("global_concurrency", limits.globalConcurrency())
        .with("key_concurrency", limits.keyConcurrency())
        .with("rate_limit", limits.rate())
        .with("rate_period_seconds", limits.ratePeriod().toMillis() / 1000.0);
  }
}
