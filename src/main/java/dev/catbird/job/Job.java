package dev.catbird.job;

import dev.catbird.codec.TypeRef;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;

/**
 * One attempt at a job, as its handler sees it. Catbird implements this interface, and may add to
 * it.
 *
 * <p>Jobs, messages, compensations and the output that a handler adds take effect with its
 * completion, and are discarded if the attempt fails. Adding one after {@code complete}, or once
 * the handler has returned, throws {@link IllegalStateException}.
 *
 * @param <T> the payload's type
 */
public interface Job<T> {
  long id();

  JobType<T> type();

  /**
   * The payload, which is null for a type without one.
   *
   * @throws dev.catbird.error.CodecException if it does not decode. A handler never sees that,
   *     because such a job fails before its handler is called; a listener or hook may.
   */
  T payload();

  Map<String, String> headers();

  /** This attempt's number, from 1. */
  int attempt();

  /**
   * Whether a handler may have started on this job before, so that its effects outside the database
   * may exist already. A crash uses no attempt, so this can be true in attempt 1.
   */
  boolean mayHaveRunBefore();

  /** When this attempt became due, by the database's clock. */
  Instant dueAt();

  /** The stream's message that a trigger made this job from; empty for any other job. */
  Optional<Message> message();

  /**
   * Publishes a message with the job's completion: {@code publish(NewMessage.of(topic, payload))}.
   */
  default void publish(String topic, Object payload) {
    publish(NewMessage.of(topic, payload));
  }

  /** Publishes a message with the job's completion. */
  void publish(NewMessage message);

  /** The tick of the schedule that made this job, in every attempt. */
  Optional<Instant> tick();

  /** The id of this job's workflow, which is its own unless another job or a graph added it. */
  long workflowId();

  /** Adds a job to the workflow: {@code enqueue(type.job(payload))}. */
  default <P> JobRef enqueue(JobType<P> type, P payload) {
    return enqueue(type.job(payload));
  }

  /** Adds a job to the workflow, on any queue. */
  JobRef enqueue(NewJob<?> job);

  /** Adds a job that waits for every job that this handler has added so far. */
  default <P> JobRef enqueueAfter(JobType<P> type, P payload) {
    return enqueueAfter(type.job(payload));
  }

  /**
   * Adds a job that waits for the jobs named or, if none is, for every job that this handler has
   * added so far. A dependency is that job, not the jobs that it adds.
   *
   * @throws IllegalArgumentException if a dependency was not added by this attempt, or has a
   *     deduplication or unique key, since it may then stand for a job outside the workflow
   */
  JobRef enqueueAfter(NewJob<?> job, JobRef... dependencies);

  /**
   * Adds a job outside the workflow. If it has this job's queue and ordering key, it takes this
   * job's place there: it runs before the jobs that were enqueued after this one.
   */
  void enqueueInPlace(NewJob<?> job);

  /**
   * Registers a compensation. If the workflow fails, expires or is cancelled, its compensations run
   * one at a time, the last first, once all its other jobs have ended.
   *
   * @throws IllegalArgumentException if the job has a key, a delay or a due time
   */
  void onWorkflowFailure(NewJob<?> compensation);

  /**
   * Sets the job's output, or replaces it.
   *
   * @throws IllegalArgumentException if {@code output} belongs to another job type
   */
  <O> void setOutput(Output<O> output, O value);

  /**
   * Reads the output of this job's one dependency of that type.
   *
   * @throws IllegalStateException unless exactly one dependency has such an output
   */
  <O> O dependencyOutput(Output<O> output);

  /** Reads the outputs of this job's dependencies of that type which have one, in enqueue order. */
  <O> List<O> dependencyOutputs(Output<O> output);

  /** Reads how each of this job's dependencies ended, in enqueue order. */
  List<JobStatus> dependencies();

  /**
   * Reads the signal that this job waited for.
   *
   * @throws IllegalStateException if its deadline passed first
   */
  default <S> S signal(Signal<S> signal) {
    return signalIfReceived(signal)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    signal + " was not received in time. Read it with signalIfReceived."));
  }

  /**
   * Reads the signal that this job waited for; empty if its deadline passed first.
   *
   * @throws IllegalArgumentException if the job's type does not declare this signal
   */
  <S> Optional<S> signalIfReceived(Signal<S> signal);

  /**
   * Runs a durable step. Its result is stored at once, and a later attempt gets that result without
   * running the step again. A crash between the work and the storing runs it again.
   *
   * @throws IllegalStateException if this attempt has had a step of this name, or the handler is
   *     transactional: a rollback would undo the step's writes while it counted as done
   * @throws dev.catbird.error.ClaimLostException if the job is no longer this handler's
   */
  <R> R step(String name, Class<R> type, Callable<R> work) throws Exception;

  /** Runs a durable step whose result is of a generic type. */
  <R> R step(String name, TypeRef<R> type, Callable<R> work) throws Exception;

  /** Runs a durable step without a result. */
  default void step(String name, Action work) throws Exception {
    step(
        name,
        Boolean.class,
        () -> {
          work.run();
          return true;
        });
  }

  /** A step without a result. */
  @FunctionalInterface
  interface Action {
    void run() throws Exception;
  }

  /** When the job would have expired, had it not started. */
  Optional<Instant> expiresAt();

  /**
   * Whether somebody has asked to cancel the job. Its handler is interrupted too, unless that has
   * other jobs in its batch.
   */
  boolean isCancelled();

  /**
   * Makes progress visible in the job's status within a moment. Cheap to call often.
   *
   * @param fraction from 0 to 1
   * @param note up to 1,024 bytes
   */
  void reportProgress(double fraction, String note);

  /** To be thrown: runs the job again after a delay, with no attempt used. */
  RuntimeException snooze(Duration delay);

  /** To be thrown: fails the attempt, and makes the next, if one remains, due at this time. */
  RuntimeException retryAt(Instant time, Throwable cause);

  /**
   * To be thrown: ends the job as {@code CANCELLED}, because it is no longer wanted. What was added
   * for a failure takes effect.
   */
  RuntimeException discard();

  /** Has this one job {@linkplain JobType#withDropOnCompletion dropped} when it completes. */
  void dropOnCompletion();

  /**
   * Ends this job as if its handler had thrown this, and lets the handler go on. It is how a batch
   * gives each job its own outcome.
   */
  void endWith(Throwable error);

  /** Enqueues a job, outside the workflow, if and when this attempt's failure is recorded. */
  void enqueueOnFailure(NewJob<?> job);

  /** Publishes a message if and when this attempt's failure is recorded. */
  void publishOnFailure(NewMessage message);
}
