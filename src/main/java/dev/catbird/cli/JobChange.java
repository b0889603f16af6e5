package dev.catbird.cli;

import dev.catbird.job.JobState;
import dev.catbird.job.Jobs;

/** What can be done to jobs in bulk, and to which. */
enum JobChange {
  RETRY("retry", "Retrying", "Retried"),
  CANCEL("cancel", "Cancelling", "Cancelled"),
  PURGE("permanently remove", "Purging", "Purged");

  final String verb;
  final String doing;
  final String done;

  JobChange(String verb, String doing, String done) {
    this.verb = verb;
    this.doing = doing;
    this.done = done;
  }

  boolean appliesTo(JobState state) {
    return switch (this) {
      case RETRY -> state.isFinal() && state != JobState.COMPLETED;
      case CANCEL -> !state.isFinal() || state == JobState.FAILED;
      case PURGE -> true;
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
