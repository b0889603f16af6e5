package dev.catbird.job;

import dev.catbird.codec.TypeRef;
import dev.catbird.error.internal.Require;
import dev.catbird.error.internal.Settings;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Declares a kind of job, made by {@link Queue#jobType}. An immutable value; each {@code with…}
 * checks its argument and returns a changed copy. A job has the attempts, backoff and timeout of
 * the runtime that runs it, unless it was enqueued with its own.
 *
 * @param <T> the payload's type
 */
public final class JobType<T> {
  private final Queue queue;
  private final String name;
  private final Type payloadType;
  private final Options options;

  private static final class Options extends Settings<Options> {
    int maxAttempts;
    Backoff backoff = Backoff.standard();
    Duration timeout = Duration.ZERO;
    @Nullable Duration timeToLive;
    int maxLostClaims = 3;
    boolean freesKeyOnFailure;
    boolean dropsOnCompletion;
    List<String> formerNames = List.of();
    @Nullable Signal<?> signal;
    @Nullable Duration signalDeadline;

    @Override
    public List<?> values() {
      return Arrays.asList(
          maxAttempts,
          backoff,
          timeout,
          timeToLive,
          maxLostClaims,
          freesKeyOnFailure,
          dropsOnCompletion,
          formerNames,
          signal,
          signalDeadline);
    }
  }

  private JobType(Queue queue, String name, Type payloadType, Options options) {
    this.queue = queue;
    this.name = name;
    this.payloadType = payloadType;
    this.options = options;
  }

  static <T> JobType<T> of(Queue queue, String name, Type payloadType) {
    Options defaults = new Options();
    defaults.maxAttempts = queue.maxAttempts();
    defaults.backoff = queue.backoff();
    defaults.timeout = queue.timeout();
    defaults.timeToLive = queue.timeToLive();
    return new JobType<>(
        queue,
        Require.name("A job type's name", name),
        Require.present("The payload type", payloadType),
        defaults);
  }

  private JobType<T> with(Consumer<Options> change) {
    return new JobType<>(queue, name, payloadType, options.changed(change));
  }

  /** How often a job is tried before it is {@code FAILED}, the first time included: 20. */
  public JobType<T> withMaxAttempts(int maxAttempts) {
    return with(
        o -> o.maxAttempts = Require.positive(this + ": the number of attempts", maxAttempts));
  }

  /** How long a job waits after a failed attempt: {@link Backoff#standard()} by default. */
  public JobType<T> withBackoff(Backoff backoff) {
    return with(o -> o.backoff = Require.present(this + ": the backoff", backoff));
  }

  /** How long an attempt may run before it is interrupted and has failed: an hour by default. */
  public JobType<T> withTimeout(Duration timeout) {
    return with(o -> o.timeout = Require.timeout(this, timeout));
  }

  /**
   * Lets an ordering key go on past a {@code FAILED} job of this type. By default that job holds
   * its key until it is retried or cancelled.
   */
  public JobType<T> withKeyFreedOnFailure() {
    return with(o -> o.freesKeyOnFailure = true);
  }

  /** Makes each job of this type wait until its workflow has had this signal, for however long. */
  public JobType<T> withSignal(Signal<?> signal) {
    return with(
        o -> {
          o.signal = Require.present(this + ": the signal", signal);
          o.signalDeadline = null;
        });
  }

  /**
   * As {@link #withSignal(Signal)}, but the job runs without the signal once {@code deadline} has
   * passed, counted from when its dependencies ended.
   */
  public JobType<T> withSignal(Signal<?> signal, Duration deadline) {
    return withSignal(signal)
        .with(
            o ->
                o.signalDeadline = Require.notNegative(this + ": the signal's deadline", deadline));
  }

  /**
   * How long after its enqueue a job may still start; then it is {@code EXPIRED}. One that has
   * started is never expired. By default there is no limit.
   */
  public JobType<T> withTimeToLive(Duration timeToLive) {
    return with(o -> o.timeToLive = Require.timeToLive(this, timeToLive));
  }

  /**
   * How often a job may lose its claim before it is {@code FAILED}: 3 by default, 1,000 at most.
   * Below 3, a job can fail for having shared a process with one that crashed it.
   */
  public JobType<T> withMaxLostClaims(int claims) {
    return with(
        o ->
            o.maxLostClaims =
                Require.between(this + ": the number of lost claims", claims, 1, 1000));
  }

  /**
   * Removes a completed job: its payload with the completion, and the rest a minute later, so that
   * waiting for it works. If it has a deduplication key or a workflow, that rest stays for the
   * usual retention.
   */
  public JobType<T> withDropOnCompletion() {
    return with(o -> o.dropsOnCompletion = true);
  }

  /** Also runs the jobs that were enqueued under these names, and takes over their keys. */
  public JobType<T> withFormerNames(String... names) {
    Require.present("The list of names", names);
    return with(
        o ->
            o.formerNames =
                Arrays.stream(names).map(former -> Require.name("A former name", former)).toList());
  }

  /** Declares what jobs of this type produce. */
  public <O> Output<O> output(Class<O> type) {
    return new Output<>(name, options.formerNames, type);
  }

  /** Declares an output of a generic type. */
  public <O> Output<O> output(TypeRef<O> type) {
    return new Output<>(
        name, options.formerNames, Require.present("The output's type", type).type());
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
    return options.maxAttempts;
  }

  public Backoff backoff() {
    return options.backoff;
  }

  public Duration timeout() {
    return options.timeout;
  }

  public Optional<Signal<?>> signal() {
    return Optional.ofNullable(options.signal);
  }

  /** How long a job waits for its signal; empty if it waits for however long, or for none. */
  public Optional<Duration> signalDeadline() {
    return Optional.ofNullable(options.signalDeadline);
  }

  public Optional<Duration> timeToLive() {
    return Optional.ofNullable(options.timeToLive);
  }

  public int maxLostClaims() {
    return options.maxLostClaims;
  }

  public boolean dropsOnCompletion() {
    return options.dropsOnCompletion;
  }

  public List<String> formerNames() {
    return options.formerNames;
  }

  public boolean freesKeyOnFailure() {
    return options.freesKeyOnFailure;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JobType<?> that
        && queue.equals(that.queue)
        && name.equals(that.name)
        && payloadType.equals(that.payloadType)
        && options.values().equals(that.options.values());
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
