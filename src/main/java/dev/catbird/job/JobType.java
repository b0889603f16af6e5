package dev.catbird.job;

import dev.catbird.error.internal.Require;
import java.lang.reflect.Type;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Declares a kind of job, made by {@link Queue#jobType}. An immutable value; each {@code with…}
 * checks its argument and returns a changed copy. Attempts, backoff and timeout are not stored with
 * a job: those of the runtime that runs it apply.
 *
 * @param <T> the payload's type
 */
public final class JobType<T> {
  private final Queue queue;
  private final String name;
  private final Type payloadType;
  private final int maxAttempts;
  private final Backoff backoff;
  private final Duration timeout;

  private JobType(
      Queue queue,
      String name,
      Type payloadType,
      int maxAttempts,
      Backoff backoff,
      Duration timeout) {
    this.queue = queue;
    this.name = name;
    this.payloadType = payloadType;
    this.maxAttempts = maxAttempts;
    this.backoff = backoff;
    this.timeout = timeout;
  }

  static <T> JobType<T> of(Queue queue, String name, Type payloadType) {
    return new JobType<>(
        queue,
        Require.name("A job type's name", name),
        Require.present("The payload type", payloadType),
        20,
        Backoff.standard(),
        Duration.ofHours(1));
  }

  /** How often a job is tried before it is {@code FAILED}, the first time included: 20. */
  public JobType<T> withMaxAttempts(int maxAttempts) {
    Require.positive(this + ": the number of attempts", maxAttempts);
    return new JobType<>(queue, name, payloadType, maxAttempts, backoff, timeout);
  }

  /** How long a job waits after a failed attempt: {@link Backoff#standard()} by default. */
  public JobType<T> withBackoff(Backoff backoff) {
    Require.present(this + ": the backoff", backoff);
    return new JobType<>(queue, name, payloadType, maxAttempts, backoff, timeout);
  }

  /** How long an attempt may run before it is interrupted and has failed: an hour by default. */
  public JobType<T> withTimeout(Duration timeout) {
    Require.atLeast(this + ": the timeout", timeout, Duration.ofMillis(1));
    return new JobType<>(queue, name, payloadType, maxAttempts, backoff, timeout);
  }

  /** A job of this type, to be enqueued. The payload is encoded when it is. */
  public NewJob<T> job(T payload) {
    if (payload == null && !payloadType.equals(Void.class)) {
      throw new NullPointerException(
          this + ": the payload is null. For jobs without one, declare queue.jobType(name).");
    }
    return NewJob.of(this, payload);
  }

  /**
   * A job of a type without a payload.
   *
   * @throws IllegalStateException if this type has one
   */
  public NewJob<T> job() {
    if (!payloadType.equals(Void.class)) {
      throw new IllegalStateException(this + " needs a payload: call job(payload).");
    }
    return NewJob.of(this, null);
  }

  public Queue queue() {
    return queue;
  }

  public String name() {
    return name;
  }

  public Type payloadType() {
    return payloadType;
  }

  public int maxAttempts() {
    return maxAttempts;
  }

  public Backoff backoff() {
    return backoff;
  }

  public Duration timeout() {
    return timeout;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JobType<?> that
        && queue.equals(that.queue)
        && name.equals(that.name)
        && payloadType.equals(that.payloadType)
        && maxAttempts == that.maxAttempts
        && backoff.equals(that.backoff)
        && timeout.equals(that.timeout);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "Job type \"" + name + "\"";
  }
}
