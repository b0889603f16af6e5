package dev.catbird.job;

import dev.catbird.codec.Json;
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

  /**
   * The errors of the last 100 failed attempts, oldest first, or why a dependency ended the job.
   */
  List<JobError> errors();

  /**
   * What a {@code WAITING} job waits for; empty in any other state, and in the moment before it
   * goes on.
   */
  List<Wait> waitsFor();

  Optional<String> orderingKey();

  /** The position of the stream's message that the job was made from, if it was. */
  OptionalLong position();

  /** The id of the job's workflow, which is its own unless another job or a graph added it. */
  long workflowId();

  /** The ids of the jobs that it waits or waited for, in enqueue order. */
  List<Long> dependencies();

  /**
   * The output that the job completed with, if it set one.
   *
   * @throws IllegalArgumentException if {@code output} belongs to another job type
   */
  <T> Optional<T> output(Output<T> output);

  /** The output as it is stored. */
  Optional<Json> output();

  Optional<String> concurrencyKey();

  /** The last progress that a handler reported. */
  Optional<Progress> progress();

  /** The process id and host of the runtime that has a {@code RUNNING} job; empty for a puller. */
  Optional<String> process();
}
