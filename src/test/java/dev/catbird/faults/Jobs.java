package dev.catbird.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.Catbird;
import dev.catbird.job.Enqueued;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.support.Wait;
import java.util.Collections;
import java.util.List;

/** Enqueues jobs by the batch, and waits for their ends. */
final class Jobs {
  private Jobs() {}

  static List<Long> enqueue(Catbird catbird, JobType<Void> type, int count) {
    return ids(catbird.enqueueAll(Collections.nCopies(count, type.job())));
  }

  static List<Long> ids(List<Enqueued> answers) {
    return answers.stream().map(Enqueued::id).toList();
  }

  static JobStatus status(Catbird catbird, long id) {
    return catbird.jobStatus(id).orElseThrow();
  }

  static JobStatus awaitCompleted(Catbird catbird, long id) {
    return awaitState(catbird, id, JobState.COMPLETED);
  }

  static JobStatus awaitFailed(Catbird catbird, long id) {
    return awaitState(catbird, id, JobState.FAILED);
  }

  /** Requires that each job completes in its first attempt, with no error on record. */
  static void awaitUntroubled(Catbird catbird, List<Long> ids) {
    for (long id : ids) {
      JobStatus ended = awaitCompleted(catbird, id);
      assertThat(ended.errors()).as("errors of %s", ended).isEmpty();
      assertThat(ended.attempts()).as("attempts of %s", ended).isOne();
    }
  }

  /** Enqueues one job and requires the same of it. */
  static void runOne(Catbird catbird, JobType<Void> type) {
    awaitUntroubled(catbird, enqueue(catbird, type, 1));
  }

  private static JobStatus awaitState(Catbird catbird, long id, JobState state) {
    JobStatus ended = catbird.awaitJob(id, Wait.LIMIT);
    assertThat(ended.state()).as("%s, with errors %s", ended, ended.errors()).isEqualTo(state);
    return ended;
  }
}
