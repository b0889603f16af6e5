package dev.catbird.dashboard.internal;

import dev.catbird.dashboard.internal.templates.JteWorkflowGenerated;
import dev.catbird.http.Response;
import dev.catbird.job.JobFilter;
import dev.catbird.job.JobStatus;
import dev.catbird.job.Wait;
import dev.catbird.job.WorkflowSummary;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One workflow as a graph. A small one is drawn job by job, and a large one type by type.
 *
 * @param jobs all of a small one's; of a large one, the first of each type
 */
public record WorkflowDetails(
    WorkflowSummary workflow, List<JobStatus> jobs, boolean large, Graph graph) {
  private static final int MOST_JOBS = 200;
  private static final int MOST_TYPES = 40;

  static Response show(Visit visit) {
    Optional<WorkflowSummary> found = visit.catbird().workflowSummary(visit.id());
    if (found.isEmpty()) {
      return JobsPage.skim(visit, visit.id())
          .filter(job -> job.workflowId() != job.id())
          .map(job -> visit.workflow(job.workflowId()).redirect())
          .orElseThrow(() -> missing(visit));
    }
    WorkflowSummary workflow = found.get();
    boolean large = StateCounts.of(workflow).total() > MOST_JOBS;
    List<JobStatus> jobs = large ? firstOfEachType(visit, workflow) : everyJob(visit, workflow);
    List<Vertex> vertices =
        large
            ? Vertex.byType(workflow, jobs, id -> JobsPage.skim(visit, id).map(JobStatus::type))
            : Vertex.byJob(jobs);
    return visit.page(
        JteWorkflowGenerated::render,
        new WorkflowDetails(workflow, jobs, large, Graph.of(vertices)));
  }

  static Rejection missing(Visit visit) {
    return new Rejection(404, "There is no workflow " + visit.id() + ", or it is no longer kept.");
  }

  /** When the wait for a signal runs out, if that is known. */
  public Optional<Instant> deadline(String signal) {
    return jobs.stream()
        .flatMap(job -> job.waitsFor().stream())
        .flatMap(
            wait ->
                wait instanceof Wait.ForSignal awaited && awaited.name().equals(signal)
                    ? awaited.deadline().stream()
                    : Stream.empty())
        .min(Instant::compareTo);
  }

  private static List<JobStatus> everyJob(Visit visit, WorkflowSummary workflow) {
    return visit
        .catbird()
        .jobs(JobFilter.all().withWorkflow(workflow.id()))
        .skim(MOST_JOBS)
        .jobs()
        .stream()
        .sorted(Comparator.comparingLong(JobStatus::id))
        .toList();
  }

  private static List<JobStatus> firstOfEachType(Visit visit, WorkflowSummary workflow) {
    return workflow.parts().stream()
        .limit(MOST_TYPES)
        .flatMap(part -> JobsPage.skim(visit, part.firstJob()).stream())
        .toList();
  }
}
