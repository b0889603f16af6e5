package dev.catbird.internal.store;

import dev.catbird.job.JobState;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job as a claim returns it.
 *
 * @param token the fence that every later write must name
 * @param keyKind the first letter of its key, or 0
 * @param workflowId 0 unless the job is known to be part of a workflow with a row
 * @param unwanted the state to end it in without running it, if it was cancelled or has expired
 * @param position that of the published message which it shares, or 0 if it has one of its own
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
    long position,
    long messageId,
    ClaimedMessage message) {
  public long id() {
    return place.id();
  }

  public Body body() {
    return message.body();
  }

  public Optional<Envelope> shared() {
    String topic = message.topic();
    Instant time = message.createdAt();
    return topic == null || time == null
        ? Optional.empty()
        : Optional.of(new Envelope(position, messageId, topic, message.key(), time, size));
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
        && position == 0
        && effects.output() == null
        && !effects.addsRows();
  }

  public boolean isSuspect() {
    return lostClaims >= Claims.SUSPECT_AFTER;
  }

  ClaimedJob with(ClaimedMessage fetched) {
    return new ClaimedJob(
        place,
        token,
        type,
        attempts,
        lostClaims,
        mayHaveRun,
        size,
        keyKind,
        workflowId,
        unwanted,
        expiresAt,
        position,
        messageId,
        fetched);
  }
}
