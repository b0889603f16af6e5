package dev.catbird.cli;

import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that pick jobs. A job must meet all that are given. */
final class JobFilterOptions {
  @Option(
      names = "--state",
      split = ",",
      paramLabel = "STATE",
      description = "waiting, scheduled, ready, running, completed, failed, cancelled or expired.")
  private @Nullable List<JobState> states;

  @Option(names = "--queue", paramLabel = "NAME", description = "Of this queue.")
  private @Nullable String queue;

  @Option(names = "--type", paramLabel = "NAME", description = "Of this job type.")
  private @Nullable String type;

  @Option(names = "--key", paramLabel = "KEY", description = "With this key, of any kind.")
  private @Nullable String key;

  @Option(names = "--workflow", paramLabel = "ID", description = "Of this workflow.")
  private @Nullable Long workflow;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Ended, or due, at this time or later. 2h means two hours ago.")
  private @Nullable Instant since;

  @Option(names = "--before", paramLabel = "TIME", description = "Ended, or due, before this time.")
  private @Nullable Instant before;

  boolean isGiven() {
    return Stream.of(states, queue, type, key, workflow, since, before).anyMatch(Objects::nonNull);
  }

  JobFilter filter() {
    JobFilter filter = JobFilter.all();
    filter = states == null ? filter : withStates(filter, states);
    filter = queue == null ? filter : filter.withQueue(queue);
    filter = type == null ? filter : filter.withType(type);
    filter = key == null ? filter : filter.withKey(key);
    filter = workflow == null ? filter : filter.withWorkflow(workflow);
    filter = since == null ? filter : filter.withTimeFrom(since);
    return before == null ? filter : filter.withTimeBefore(before);
  }

  static JobFilter withStates(JobFilter filter, List<JobState> states) {
    if (states.isEmpty()) {
      throw new Failure(Exit.USAGE, "--state names no state.");
    }
    return filter.withState(states.get(0), states.toArray(JobState[]::new));
  }
}
