package dev.catbird.internal.store;

import org.jspecify.annotations.Nullable;

/** A job as a claim returns it. {@code token} is the fence that every later write must name. */
public record ClaimedJob(
    Place place,
    long token,
    String type,
    int attempts,
    int lostClaims,
    boolean mayHaveRun,
    int size,
    boolean keyed,
    long workflowId,
    boolean cancelRequested,
    Body body,
    @Nullable Envelope shared) {

  public long id() {
    return place.id();
  }

  /** Whether the job is known to be part of a workflow with a row. Otherwise its id is 0. */
  public boolean isInWorkflow() {
    return workflowId != 0;
  }

  public boolean isSuspect() {
    return lostClaims >= Claims.SUSPECT_AFTER;
  }
}
