package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A job as a claim returns it.
 *
 * @param token the fence that every later write must name
 * @param keyKind the first letter of its key, or 0
 * @param workflowId 0 unless the job is known to be part of a workflow with a row
 * @param unwanted the state to end it in without running it, if it was cancelled or has expired
 */
public record ClaimedJob(
    Place place,
    long token,
    String type,
    int attempts,
    int lostClaims,
    boolean mayHaveRun,
    int size,
    char keyKind,
    long workflowId,
    @Nullable JobState unwanted,
    @Nullable Instant expiresAt,
    Retries retries,
    Body body,
    @Nullable Envelope shared) {
  public long id() {
    return place.id();
  }

  public boolean keyed() {
    return keyKind != 0;
  }

  public boolean isOrdered() {
    return keyKind == GateKey.ORDERING;
  }

  public boolean isInWorkflow() {
    return workflowId != 0;
  }

  boolean isPlainWith(Effects effects) {
    return !keyed()
        && !isInWorkflow()
        && shared == null
        && effects.output() == null
        && !effects.addsRows();
  }

  public boolean isSuspect() {
    return lostClaims >= Claims.SUSPECT_AFTER;
  }
}
