package dev.catbird.dashboard.internal;

import dev.catbird.job.JobState;
import dev.catbird.job.Jobs;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What can be done to jobs, and in which states. */
public enum JobAction {
  RETRY("They become due now, with a full set of attempts."),
  RUN_NOW("They become due now. A wait for a key, another job or a signal stays."),
  CANCEL("Running jobs are asked to stop, and jobs that depend on these are cancelled too."),
  DELETE(
      "They are removed for good, with their payloads, errors and keys. A workflow goes as a whole,"
          + " once it has ended, with its first job.");

  private final String consequence;

  JobAction(String consequence) {
    this.consequence = consequence;
  }

  /** Those that apply to a job in any of these states. */
  public static List<JobAction> on(Set<JobState> states) {
    return Arrays.stream(values())
        .filter(action -> !Collections.disjoint(action.states(), states))
        .toList();
  }

  public boolean isDestructive() {
    return this == CANCEL || this == DELETE;
  }

  String consequence() {
    return consequence;
  }

  Set<JobState> states() {
    return switch (this) {
      case RETRY -> EnumSet.of(JobState.FAILED, JobState.CANCELLED, JobState.EXPIRED);
      case RUN_NOW -> EnumSet.of(JobState.SCHEDULED);
      case CANCEL ->
          EnumSet.complementOf(
              EnumSet.of(JobState.COMPLETED, JobState.CANCELLED, JobState.EXPIRED));
      case DELETE -> EnumSet.range(JobState.COMPLETED, JobState.EXPIRED);
    };
  }

  long apply(Jobs jobs) {
    return switch (this) {
      case RETRY -> jobs.retry();
      case RUN_NOW -> jobs.runNow();
      case CANCEL -> jobs.cancel();
      case DELETE -> jobs.purge();
    };
  }

  Notice notice() {
    return switch (this) {
      case RETRY -> Notice.RETRIED;
      case RUN_NOW -> Notice.MADE_DUE;
      case CANCEL -> Notice.CANCELLED;
      case DELETE -> Notice.DELETED;
    };
  }
}
