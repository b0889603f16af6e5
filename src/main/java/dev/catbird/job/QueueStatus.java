package dev.catbird.job;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A queue as it stood at about one moment. Catbird implements this interface, and may add to it.
 */
public interface QueueStatus {
  String name();

  boolean isPaused();

  /** The limits in force: those set at run time, or else the declared ones. */
  Limits limits();

  /** The limits that were declared in code, which {@code resetLimits} goes back to. */
  Limits declaredLimits();

  /** The names of the job types that were declared on it or have ended on it, in order. */
  List<String> types();

  /** How many jobs are in each state. */
  Map<JobState, Count> counts();

  /** How long the oldest {@code READY} job has been due. */
  Optional<Duration> oldestReadyAge();

  Count completedInLastMinute();

  Count failedInLastMinute();

  /** The live processes that serve it, each as its process id and host. */
  List<String> processes();
}
