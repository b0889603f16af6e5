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
    boolean cancelRequested,
    Body body,
    @Nullable Envelope shared) {

  public long id() {
    return place.id();
  }

  public boolean isSuspect() {
    return lostClaims >= Claims.SUSPECT_AFTER;
  }
}
