package dev.catbird.cli;

import dev.catbird.job.JobState;
import dev.catbird.job.Jobs;
import java.util.Optional;

/** What can be done to jobs in bulk, and to which. */
enum JobChange {
  RETRY("retry", "Retrying", "Retried", ""),
  CANCEL("cancel", "Cancelling", "Cancelled", ", along with dependent jobs"),
  PURGE("permanently remove", "Purging", "Purged", ". " + JobChange.WHOLE_WORKFLOW);

  static final String WHOLE_WORKFLOW =
      "Purging a workflow's first job removes the whole workflow if it has ended, failed jobs included";

  final String verb;
  final String doing;
  final String done;

  /** What else changes, as it goes on after the jobs that a question names. */
  final String reach;

  JobChange(String verb, String doing, String done, String reach) {
    this.verb = verb;
    this.doing = doing;
    this.done = done;
    this.reach = reach;
  }

  boolean appliesTo(JobState state) {
    return switch (this) {
      case RETRY -> state.isFinal() && state != JobState.COMPLETED;
      case CANCEL -> !state.isFinal() || state == JobState.FAILED;
      case PURGE -> true;
    };
  }

  /** Whether a job that this applied to is now as the change leaves it. Empty means removed. */
  boolean isDone(Optional<JobState> state) {
    return switch (this) {
      case RETRY -> state.isPresent() && !appliesTo(state.get());
      case CANCEL -> state.equals(Optional.of(JobState.CANCELLED));
      case PURGE -> state.isEmpty();
    };
  }

  long apply(Jobs jobs) {
    return switch (this) {
      case RETRY -> jobs.retry();
      case CANCEL -> jobs.cancel();
      case PURGE -> jobs.purge();
    };
  }
}
