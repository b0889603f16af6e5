package dev.catbird.job;

/** Which workflows to list. A job that adds nothing and waits for nothing is in none of these. */
public enum WorkflowSelection {
  /** All that are kept, the last begun first. */
  ALL,
  /** Those with a job that has not ended, the last begun first. */
  RUNNING,
  /** Those that ended with a {@code FAILED} job, the last ended first. */
  FAILED
}
