package dev.catbird.job;

/** What became of a signal. Only an accepted one is kept. */
public enum SignalResult {
  /** Every job of the workflow that waits for it gets it, also one that does not exist yet. */
  ACCEPTED,
  /** The workflow has had this signal, and keeps the first value. */
  ALREADY_SENT,
  /** The deadline of every job that waited for it has passed. */
  TOO_LATE,
  /** The workflow has reached a final state. */
  WORKFLOW_ENDED,
  /** No workflow has this id. */
  UNKNOWN_WORKFLOW
}
