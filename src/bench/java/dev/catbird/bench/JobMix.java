package dev.catbird.bench;

import dev.catbird.Catbird;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.job.Job;
import dev.catbird.job.JobGraph;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Puller;
import dev.catbird.job.Queue;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * The jobs of a busy installation. Of the common ones 88% have completed, 2% have failed, 8% are
 * ready and 2% are scheduled. The rare ones are as many whatever the size, and just fill a page.
 */
record JobMix(Catbird catbird) {
  static final Queue MAIL = Queue.named("mail");
  static final Queue MEDIA = Queue.named("media");
  static final JobType<Void> WELCOME = MAIL.jobType("welcome");
  static final JobType<Void> RESIZE = MEDIA.jobType("resize");
  static final JobType<Void> RARE_TYPE = MAIL.jobType("recall");
  static final String RARE_KEY = "customer:1";

  /** How many jobs {@link #addCommon} adds. */
  static final int COMMON_JOBS = 1_000;

  private static final List<JobType<Void>> COMMON_TYPES =
      List.of(
          WELCOME,
          MAIL.jobType("receipt"),
          RESIZE,
          MEDIA.jobType("transcode"),
          Queue.named("billing").jobType("invoice"));
  private static final int RARE_JOBS = 60;
  private static final Duration VISIBILITY = Duration.ofHours(1);

  /** Jobs have no payload, since neither counts nor lists read one. */
  void addCommon() {
    int percent = COMMON_JOBS / COMMON_TYPES.size() / 100;
    for (JobType<Void> type : COMMON_TYPES) {
      Puller<Void> puller = catbird.pull(type);
      add(type.job(), 98 * percent);
      add(type.job().withDelay(JobCopies.HISTORY.multipliedBy(2)), 2 * percent);
      puller.completeAll(claim(type, 88 * percent));
      puller.failAll(claim(type, 2 * percent), new PermanentFailureException("Refused."));
    }
  }

  /** Adds running jobs, the rare type, the rare key and a workflow, whose id it returns. */
  long addRare() {
    add(WELCOME.job().withPriority(1), RARE_JOBS);
    claim(WELCOME, RARE_JOBS);
    add(RARE_TYPE.job(), RARE_JOBS);
    catbird.pull(RARE_TYPE).completeAll(claim(RARE_TYPE, RARE_JOBS / 2));
    add(RESIZE.job().withOrderingKey(RARE_KEY), RARE_JOBS);
    JobGraph.Builder graph = JobGraph.builder().add("first", RESIZE.job());
    for (int branch = 1; branch < RARE_JOBS; branch++) {
      graph.add("branch-" + branch, RESIZE.job(), "first");
    }
    return catbird.enqueueGraph(graph.build()).id();
  }

  private void add(NewJob<Void> job, int times) {
    catbird.enqueueAll(Collections.nCopies(times, job));
  }

  private List<Job<Void>> claim(JobType<Void> type, int jobs) {
    List<Job<Void>> claimed = catbird.pull(type).claim(jobs, VISIBILITY);
    if (claimed.size() != jobs) {
      throw new IllegalStateException(
          "%s: claimed %d jobs of %d.".formatted(type, claimed.size(), jobs));
    }
    return claimed;
  }
}
