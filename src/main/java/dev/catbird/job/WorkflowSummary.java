package dev.catbird.job;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A workflow without its jobs, so small whatever their number. Catbird implements this interface,
 * and may add to it.
 */
public interface WorkflowSummary {
  /** The id of its first job. */
  long id();

  /** As {@link WorkflowStatus#state()}. */
  JobState state();

  /** When its first job was enqueued. */
  Instant createdAt();

  Optional<Instant> endedAt();

  /** Its jobs by type, in the order in which each type first appears. */
  List<Part> parts();

  /** False in a list, for a workflow with over 500 live or ended jobs: only those are counted. */
  boolean isExact();

  /** The names of the signals that are all that some job of it still waits for. */
  List<String> awaitedSignals();

  /**
   * A workflow's jobs of one type.
   *
   * @param firstJob the lowest id among them
   * @param counts how many are in each state, leaving out the states that have none
   */
  record Part(String type, long firstJob, Map<JobState, Long> counts) {}
}
