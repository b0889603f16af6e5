package dev.catbird.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.catbird.CatbirdRuntime;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Queue;
import dev.catbird.support.Wait;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Changes to a workflow whose first job has completed, and whose third waits for its second. */
class WorkflowChangesTest extends OperatorFixture {
  private static final JobType<Void> START = MAIL.jobType("start");
  private static final JobType<Void> STEP = Queue.named("unserved").jobType("step");

  private String first;
  private String second;
  private String third;

  @BeforeEach
  void startWorkflow() {
    long id = db.catbird().enqueue(START.job()).id();
    CatbirdRuntime runtime =
        db.start(
            db.catbird()
                .runtime()
                .handle(START, job -> job.enqueueAfter(STEP.job(), job.enqueue(STEP.job()))));
    Wait.until(() -> status(id).state() == JobState.COMPLETED);
    runtime.close();
    JobStatus last = jobs().stream().filter(job -> !job.dependencies().isEmpty()).findAny().get();
    first = "" + id;
    second = "" + last.dependencies().get(0);
    third = "" + last.id();
  }

  @Test
  void purgeSaysThatAWorkflowGoesAsAWhole() {
    assertThat(run("jobs", "purge", "--state=completed").failed(Exit.REFUSED))
        .contains("1 job (completed)", "whole workflow", "failed jobs");
    assertThat(run("jobs", "purge", first).failed(Exit.REFUSED)).contains("whole workflow");
    assertThat(run("jobs", "purge", "--help").ok()).containsPattern("whole\\s+workflow");
    assertThat(run("jobs", "cancel", second).failed(Exit.REFUSED)).contains("depend");
  }

  @Test
  void jobThatAnothersChangeCoveredCountsAsDone() {
    assertThat(run("jobs", "cancel", second, third, "--yes").ok()).contains("Cancelled 2 jobs");
    assertThat(run("jobs", "retry", second, third).ok()).contains("Retried 2 jobs");
    assertThat(run("jobs", "purge", first, second, third, "--yes").ok()).contains("Purged 3 jobs");
    assertThat(jobs()).isEmpty();
  }

  @Test
  void jobThatNoChangeCoveredIsRefused() {
    run("jobs", "cancel", second, "--yes").ok();

    assertThat(run("jobs", "cancel", third, "--yes").failed(Exit.REFUSED)).contains("CANCELLED");
    assertThat(run("jobs", "purge", second, third, "--yes").failed(Exit.REFUSED))
        .contains("Could not");
    assertThat(jobs()).hasSize(3);
  }

  private List<JobStatus> jobs() {
    return db.catbird().jobs(JobFilter.all()).list(10).jobs();
  }
}
