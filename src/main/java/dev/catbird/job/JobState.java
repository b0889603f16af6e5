package dev.catbird.job;

/** Where a job stands. */
public enum JobState {
  /** Held up by something other than time: see {@link JobStatus#waitsFor()}. */
  WAITING,
  /** Due later: it was delayed, or waits out the backoff after a failed attempt. */
  SCHEDULED,
  /** Due, and waiting for a runtime that handles its type to have room. */
  READY,
  /** Claimed by a process. */
  RUNNING,
  /** Its handler returned. */
  COMPLETED,
  /** It ran out of attempts, or failed in a way that is not retried. */
  FAILED,
  /** It was cancelled. */
  CANCELLED,
  /** It was not started in time. */
  EXPIRED;

  /** Whether the job has ended. */
  public boolean isFinal() {
    return compareTo(COMPLETED) >= 0;
  }
}
