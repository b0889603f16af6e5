package dev.catbird.job;

import java.util.List;

/** A workflow as it stood at one moment. Catbird implements this interface, and may add to it. */
public interface WorkflowStatus {
  /** The id of its first job. */
  long id();

  /**
   * {@code RUNNING} until every job has ended, compensations included. Then {@code CANCELLED} if
   * the workflow was cancelled; or else {@code FAILED}, {@code EXPIRED} or {@code CANCELLED}, in
   * that order, if a job is; or else {@code COMPLETED}.
   */
  JobState state();

  /** Its jobs in the order in which they were added. With their dependencies they are a graph. */
  List<JobStatus> jobs();
}
