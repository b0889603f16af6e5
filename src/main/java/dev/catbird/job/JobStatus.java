package dev.catbird.job;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A job as it stood at one moment. Catbird implements this interface, and may add to it. */
public interface JobStatus {
  long id();

  /** The name of the job's queue. */
  String queue();

  /** The name of the job's type. */
  String type();

  JobState state();

  int priority();

  /**
   * The attempts made since the job was enqueued or retried by hand, a running one included. One
   * that a crash or a shutdown cut short does not count.
   */
  int attempts();

  /** When the job's message was written. */
  Instant createdAt();

  /** When the next attempt is due, or the last one was. */
  Instant dueAt();

  /** When the job reached its final state. */
  Optional<Instant> endedAt();

  /** The errors of the last 100 failed attempts, oldest first. */
  List<JobError> errors();

  /** What a {@code WAITING} job waits for; empty in any other state. */
  List<Wait> waitsFor();

  Optional<String> orderingKey();

  /** The position of the stream's message that the job was made from, if it was. */
  OptionalLong position();
}
