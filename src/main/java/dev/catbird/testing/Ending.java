package dev.catbird.testing;

/** How one attempt at a job ended. */
public enum Ending {
  /** The attempt completed the job. */
  COMPLETED,
  /** The attempt failed, and the job runs again. */
  RETRYING,
  /** The attempt failed, and was the last. */
  FAILED,
  /** The job was put back, with no attempt used. */
  SNOOZED,
  /** The handler discarded the job, or it had been cancelled. */
  CANCELLED
}
