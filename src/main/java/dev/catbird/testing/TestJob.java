package dev.catbird.testing;

import dev.catbird.Catbird;
import dev.catbird.codec.JsonCodec;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.runtime.Internals;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.ClaimedMessage;
import dev.catbird.internal.store.HandlerTransaction;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Place;
import dev.catbird.internal.store.Retries;
import dev.catbird.internal.store.StoredType;
import dev.catbird.internal.worker.MadeUpJob;
import dev.catbird.job.BatchHandler;
import dev.catbird.job.Job;
import dev.catbird.job.JobHandler;
import dev.catbird.job.JobState;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Signal;
import dev.catbird.job.TransactionalJobHandler;
import dev.catbird.job.internal.Timing;
import dev.catbird.stream.NewMessage;
import java.lang.reflect.Type;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A made-up job, to call a handler with. It needs no database. Its payload and inputs pass through
 * the codec, as a real job's do. Each {@code with} method changes this job and returns it.
 *
 * @param <T> the payload's type
 */
public final class TestJob<T> {
  private static final AtomicLong IDS = new AtomicLong();

  private record Value(@Nullable Object value, Type type) {}

  private record Dependency(
      long id, String queue, String type, JobState state, @Nullable Value output) {}

  private final JobType<T> type;
  private final NewJob<?> job;
  private final @Nullable NewMessage message;
  private final Map<String, Value> signals = new HashMap<>();
  private final Map<String, Value> steps = new HashMap<>();
  private final List<Dependency> dependencies = new ArrayList<>();
  private Map<String, String> headers;
  private JsonCodec codec = JsonCodec.standard();
  private Instant dueAt;
  private long id = IDS.incrementAndGet();
  private long workflowId;
  private int attempt = 1;
  private boolean ranBefore;
  private boolean cancelled;

  private TestJob(JobType<T> type, NewJob<?> job, @Nullable NewMessage message) {
    this.type = type;
    this.job = job;
    this.message = message;
    this.headers = message == null ? job.headers() : message.headers();
    this.dueAt = job.dueAt().orElseGet(Instant::now);
  }

  /** The first attempt at a job with this payload. */
  public static <T> TestJob<T> of(JobType<T> type, T payload) {
    return of(Require.present("The job type", type).job(payload));
  }

  /** The first attempt at this job, with its headers, attempts and backoff. */
  public static <T> TestJob<T> of(NewJob<T> job) {
    return new TestJob<>(Require.present("The job", job).type(), job, null);
  }

  /** The job that a trigger makes from this message: it has the message's payload and headers. */
  public static <T> TestJob<T> fromMessage(JobType<T> type, NewMessage message) {
    NewJob<Void> options =
        StoredType.of(Require.present("The job type", type)).declare(Void.class).job();
    return new TestJob<>(type, options, Require.present("The message", message));
  }

  /** By default each made-up job has an id of its own. */
  public TestJob<T> withId(long id) {
    this.id = positive("The id", id);
    return this;
  }

  /** By default the job's own id. */
  public TestJob<T> withWorkflowId(long id) {
    this.workflowId = positive("The workflow's id", id);
    return this;
  }

  /** The attempt's number, from 1. In the type's last attempt, an exception fails the job. */
  public TestJob<T> withAttempt(int attempt) {
    this.attempt = Require.positive("The attempt", attempt);
    return this;
  }

  /** Makes {@code mayHaveRunBefore} true also in the first attempt, as after a crash. */
  public TestJob<T> withEarlierRun() {
    this.ranBefore = true;
    return this;
  }

  /** Makes {@code isCancelled} true. The handler is not interrupted. */
  public TestJob<T> withCancelRequest() {
    this.cancelled = true;
    return this;
  }

  /** Adds a header, or replaces the one of that name. */
  public TestJob<T> withHeader(String name, String value) {
    this.headers =
        Require.headers(
            headers,
            Map.of(Require.present("The name", name), Require.present("The value", value)));
    return this;
  }

  /** By default the time at which the job was made up. */
  public TestJob<T> withDueAt(Instant time) {
    this.dueAt = Require.time("The due time", time);
    return this;
  }

  /** Makes this the job of a schedule's tick, due then. */
  public TestJob<T> withTick(Instant tick) {
    return withDueAt(tick).withHeader(Timing.TICK_HEADER, tick.toString());
  }

  /**
   * Gives the job its signal. Without one, it runs as if the signal's deadline had passed.
   *
   * @throws IllegalArgumentException if the job's type does not declare this signal
   */
  public <S> TestJob<T> withSignal(Signal<S> signal, S value) {
    if (!type.signal().equals(Optional.of(Require.present("The signal", signal)))) {
      throw new IllegalArgumentException(
          "%s does not wait for signal \"%s\". Declare it with JobType.withSignal."
              .formatted(type, signal.name()));
    }
    signals.put(signal.name(), new Value(value, signal.valueType()));
    return this;
  }

  /** Adds a dependency that completed with this output. Call it again for each of a fan-out. */
  public <O> TestJob<T> withDependencyOutput(Output<O> output, O value) {
    String name = Require.present("The output", output).jobTypes().get(0);
    Value set = new Value(Require.present("The output's value", value), output.valueType());
    dependencies.add(
        new Dependency(IDS.incrementAndGet(), type.queue().name(), name, JobState.COMPLETED, set));
    return this;
  }

  /**
   * Adds a dependency that ended in this state, with no output.
   *
   * @throws IllegalArgumentException if the state is not final
   */
  public TestJob<T> withDependency(JobType<?> other, JobState state) {
    Require.present("The job type", other);
    if (!Require.present("The state", state).isFinal()) {
      throw new IllegalArgumentException(
          "A job runs once its dependencies have ended, so none of them can be " + state + ".");
    }
    dependencies.add(
        new Dependency(IDS.incrementAndGet(), other.queue().name(), other.name(), state, null));
    return this;
  }

  /** Has an earlier run store this result, so that the durable step is not run again. */
  public TestJob<T> withStep(String name, Object result) {
    Value stored = new Value(Require.present("The result", result), result.getClass());
    steps.put(Require.name("A step's name", name), stored);
    return withEarlierRun();
  }

  /** As {@link #withStep(String, Object)}, for a step without a result. */
  public TestJob<T> withStep(String name) {
    return withStep(name, true);
  }

  /** The application's codec: {@link JsonCodec#standard()} by default. */
  public TestJob<T> withCodec(JsonCodec codec) {
    this.codec = Require.present("The codec", codec);
    return this;
  }

  /**
   * Calls the handler on this thread. What it throws is in the result, except an {@link
   * AssertionError}, which is thrown on. A payload that does not decode fails the job uncalled.
   */
  public JobResult run(JobHandler<T> handler) {
    Require.present("The handler", handler);
    return call(List.of(this), false, jobs -> handler.handle(jobs.get(0))).get(0);
  }

  /**
   * As {@link #run}, with your connection, which is neither committed nor rolled back. As in a
   * runtime, the handler cannot end the transaction or close the connection, and the attempt fails
   * if it swallows an error that aborted the transaction.
   */
  public JobResult runInTransaction(Connection tx, TransactionalJobHandler<T> handler) {
    Require.present("The connection", tx);
    Require.present("The handler", handler);
    BatchHandler<T> guarded =
        jobs -> {
          handler.handle(jobs.get(0), HandlerTransaction.guard(tx));
          HandlerTransaction.requireNotAborted(tx);
        };
    return call(List.of(this), true, guarded).get(0);
  }

  /** As {@link #run}, for one call of a batch handler. The results are in the jobs' order. */
  public static <T> List<JobResult> runBatch(List<TestJob<T>> jobs, BatchHandler<T> handler) {
    Require.positive("The number of jobs", Require.present("The list of jobs", jobs).size());
    return call(jobs, false, Require.present("The handler", handler));
  }

  private static <T> List<JobResult> call(
      List<TestJob<T>> described, boolean transactional, BatchHandler<T> handler) {
    List<Installation> installations = described.stream().map(TestJob::installation).toList();
    List<MadeUpJob<T>> jobs = new ArrayList<>();
    List<Job<T>> fit = new ArrayList<>();
    List<Optional<MadeUpJob.Ended>> unfit = new ArrayList<>();
    for (int i = 0; i < described.size(); i++) {
      jobs.add(described.get(i).make(installations.get(i), transactional));
      unfit.add(jobs.get(i).ifUnfit());
      if (unfit.get(i).isEmpty()) {
        fit.add(jobs.get(i));
      }
    }
    Throwable thrown = fit.isEmpty() ? null : thrownBy(handler, List.copyOf(fit));
    List<JobResult> results = new ArrayList<>();
    for (int i = 0; i < jobs.size(); i++) {
      MadeUpJob<T> job = jobs.get(i);
      MadeUpJob.Ended ended = unfit.get(i).orElseGet(() -> job.end(thrown));
      results.add(new JobResult(job.type(), ended, installations.get(i).payloads()));
    }
    return List.copyOf(results);
  }

  private static <T> @Nullable Throwable thrownBy(BatchHandler<T> handler, List<Job<T>> jobs) {
    try {
      handler.handle(jobs);
      return null;
    } catch (AssertionError e) {
      throw e;
    } catch (Throwable e) {
      return e;
    }
  }

  private Installation installation() {
    return Internals.installationOf(Catbird.builder(new NoDatabase()).withCodec(codec).build());
  }

  private MadeUpJob<T> make(Installation installation, boolean transactional) {
    Payloads payloads = installation.payloads();
    Body own = message == null ? payloads.body(job) : payloads.row(message).body();
    Body body = new Body(own.payload(), Payloads.encodeHeaders(headers));
    int size = body.payload().length;
    String key = new JobRow(job, body, null).key();
    ClaimedJob claim =
        new ClaimedJob(
            new Place(job.priority(), Micros.of(dueAt), id),
            1,
            type.name(),
            attempt - 1,
            0,
            ranBefore || attempt > 1,
            size,
            key == null ? '\0' : key.charAt(0),
            workflowId,
            null,
            job.timeToLive().or(type::timeToLive).map(dueAt::plus).orElse(null),
            message == null ? 0 : id,
            id,
            message == null
                ? new ClaimedMessage(body, Retries.of(job), null, null, null)
                : new ClaimedMessage(
                    body, Retries.of(job), message.topic(), message.key().orElse(null), dueAt));
    return new MadeUpJob<>(
        claim,
        type,
        installation,
        new MadeUpJob.Inputs(
            encode(signals, payloads),
            dependencies.stream().map(dependency -> status(dependency, payloads)).toList(),
            encode(steps, payloads),
            cancelled,
            transactional));
  }

  private JobStatus status(Dependency dependency, Payloads payloads) {
    Value output = dependency.output();
    return new MadeUpStatus(
        dependency.id(),
        dependency.queue(),
        dependency.type(),
        dependency.state(),
        dueAt,
        workflowId == 0 ? id : workflowId,
        output == null ? null : payloads.encode("The output", output.value(), output.type()),
        payloads);
  }

  private static Map<String, byte[]> encode(Map<String, Value> values, Payloads payloads) {
    Map<String, byte[]> encoded = new HashMap<>();
    values.forEach((name, v) -> encoded.put(name, payloads.encode(name, v.value(), v.type())));
    return encoded;
  }

  private static long positive(String what, long value) {
    if (value <= 0) {
      throw new IllegalArgumentException(what + " is " + value + " and must be at least 1.");
    }
    return value;
  }
}
