package dev.catbird.internal.worker;

import dev.catbird.codec.Json;
import dev.catbird.codec.TypeRef;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.client.StoredMessage;
import dev.catbird.internal.store.Batch;
import dev.catbird.internal.store.Body;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.JobInputs;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.JobStatuses;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.stream.Publisher;
import dev.catbird.job.Job;
import dev.catbird.job.JobEvent;
import dev.catbird.job.JobRef;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Progress;
import dev.catbird.job.Signal;
import dev.catbird.job.internal.Redirect;
import dev.catbird.job.internal.Timing;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a handler reads of its job and adds to it. {@link Attempt} has the job's life. */
abstract class JobView<T> implements Job<T> {
  private static final int[] NONE = {};

  final ClaimedJob claim;
  final Installation installation;
  private final JobType<T> type;
  private volatile @Nullable T payload;

  /** The handler's transaction, if it has one: the pool may have no second connection for it. */
  private volatile @Nullable Sessions transaction;

  // Guarded by this, and made only when needed.
  private Effects effects = Effects.NONE;
  private Effects onFailure = Effects.NONE;
  private @Nullable Throwable endedWith;
  private volatile boolean toBeDropped;
  private @Nullable DurableSteps steps;

  private record Ref(JobView<?> owner, int index) implements JobRef {}

  JobView(ClaimedJob claim, JobType<T> type, Installation installation) {
    this.claim = claim;
    this.type = type;
    this.installation = installation;
  }

  /** Throws unless the handler is running and has not completed its job. */
  abstract void requireOpen();

  abstract ClaimLostException claimLost();

  abstract boolean publishesEvents();

  synchronized Effects added() {
    return effects;
  }

  synchronized Effects addedOnFailure() {
    return onFailure;
  }

  synchronized @Nullable Throwable endedWith() {
    return endedWith;
  }

  /** The message for an event, if the queue publishes them. */
  Optional<MessageRow> event(
      String kind, @Nullable Progress progress, @Nullable Json output, @Nullable String error) {
    if (!publishesEvents()) {
      return Optional.empty();
    }
    JobEvent event =
        new JobEvent(
            kind, id(), type.queue().name(), type.name(), attempt(), progress, output, error);
    return Optional.of(
        new MessageRow(
            NewMessage.of(event.topic()).withKey(Long.toString(id())),
            new Body(Payloads.encodeOwn(event), null)));
  }

  /** Publishes that these jobs have started, where their queue asks for it. */
  static void publishStarts(Sessions sessions, List<? extends JobView<?>> jobs) {
    if (!jobs.isEmpty() && jobs.get(0).publishesEvents()) {
      Publisher.write(
          jobs.get(0).installation,
          sessions,
          jobs.stream().flatMap(job -> job.event("started", null, null, null).stream()).toList());
    }
  }

  void writeProgress(Sessions sessions, Progress progress) {
    sessions.atomically(
        session -> {
          boolean stored = JobInputs.storeProgress(session, claim, progress);
          if (stored) {
            Publisher.write(
                installation,
                Sessions.within(session),
                event("progress", progress, null, null).stream().toList());
          }
          return stored;
        });
  }

  void readThrough(@Nullable Sessions sessions) {
    transaction = sessions;
  }

  @Override
  public long id() {
    return claim.id();
  }

  @Override
  public JobType<T> type() {
    return type;
  }

  @Override
  public T payload() {
    T decoded = payload;
    if (decoded == null) {
      decoded = installation.payloads().decode(type, claim.body().payload(), type.payloadType());
      payload = decoded;
    }
    return decoded;
  }

  @Override
  public Map<String, String> headers() {
    return Payloads.decodeHeaders(claim.body().headers());
  }

  @Override
  public int attempt() {
    return claim.attempts() + 1;
  }

  @Override
  public boolean mayHaveRunBefore() {
    return claim.mayHaveRun();
  }

  @Override
  public Instant dueAt() {
    return Micros.toInstant(claim.place().dueAt());
  }

  @Override
  public Optional<Instant> tick() {
    return Optional.ofNullable(headers().get(Timing.TICK_HEADER)).map(Instant::parse);
  }

  @Override
  public long workflowId() {
    return claim.isInWorkflow() ? claim.workflowId() : id();
  }

  @Override
  public Optional<Message> message() {
    return Optional.ofNullable(claim.shared())
        .map(envelope -> new StoredMessage(envelope, claim.body(), installation.payloads()));
  }

  @Override
  public void publish(NewMessage message) {
    MessageRow row = installation.payloads().row(message);
    add(added -> added.messages().add(row));
  }

  @Override
  public Optional<Instant> expiresAt() {
    return Optional.ofNullable(claim.expiresAt());
  }

  @Override
  public RuntimeException snooze(Duration delay) {
    return new Redirect(Redirect.Kind.SNOOZE, Require.notNegative("The delay", delay), null, null);
  }

  @Override
  public RuntimeException retryAt(Instant time, Throwable cause) {
    return new Redirect(
        Redirect.Kind.RETRY,
        Duration.ZERO,
        Require.time("The time", time),
        Require.present("The cause", cause));
  }

  @Override
  public void dropOnCompletion() {
    requireOpen();
    toBeDropped = true;
  }

  boolean isToBeDropped() {
    return toBeDropped;
  }

  @Override
  public RuntimeException discard() {
    return new Redirect(Redirect.Kind.DISCARD, Duration.ZERO, null, null);
  }

  @Override
  public synchronized void endWith(Throwable error) {
    requireOpen();
    endedWith = Require.present("The error", error);
  }

  @Override
  public void enqueueOnFailure(NewJob<?> job) {
    Batch.Entry entry = new Batch.Entry(installation.payloads().row(job), NONE, false);
    addOnFailure(added -> added.jobs().add(entry));
  }

  @Override
  public void publishOnFailure(NewMessage message) {
    MessageRow row = installation.payloads().row(message);
    addOnFailure(added -> added.messages().add(row));
  }

  @Override
  public JobRef enqueue(NewJob<?> job) {
    JobRow row = installation.payloads().row(job);
    return add(added -> append(added, new Batch.Entry(row, NONE, false)));
  }

  @Override
  public JobRef enqueueAfter(NewJob<?> job, JobRef... dependencies) {
    JobRow row = installation.payloads().row(job);
    return add(
        added -> {
          List<Batch.Entry> earlier = added.jobs();
          int[] after =
              dependencies.length == 0
                  ? IntStream.range(0, earlier.size())
                      .filter(i -> !earlier.get(i).compensation() && earlier.get(i).joinsWorkflow())
                      .toArray()
                  : Arrays.stream(dependencies)
                      .mapToInt(this::indexOf)
                      .distinct()
                      .sorted()
                      .toArray();
          for (int index : after) {
            NewJob<?> dependency = earlier.get(index).row().job();
            if (earlier.get(index).row().mayBeDuplicate()) {
              throw new IllegalArgumentException(
                  dependency
                      + " has a deduplication key or a unique key, so it may stand for a job outside this workflow and cannot be waited for. Drop the key: a handler's jobs are added exactly once without one.");
            }
          }
          return append(added, new Batch.Entry(row, after, false));
        });
  }

  @Override
  public void enqueueInPlace(NewJob<?> job) {
    JobRow row = installation.payloads().row(job);
    add(added -> append(added, new Batch.Entry(row, NONE, false, id())));
  }

  @Override
  public void onWorkflowFailure(NewJob<?> compensation) {
    JobRow row = installation.payloads().row(compensation);
    if (row.deduplicationKey() != null
        || row.key() != null
        || compensation.dueAt().isPresent()
        || !compensation.delay().isZero()) {
      throw new IllegalArgumentException(
          "A compensation runs once and in its turn, so it takes no key, delay or due time.");
    }
    add(added -> append(added, new Batch.Entry(row, NONE, true)));
  }

  @Override
  public <O> void setOutput(Output<O> output, O value) {
    if (!Require.present("The output", output).jobTypes().contains(type.name())) {
      throw new IllegalArgumentException(
          output + " cannot be set by a job of type \"" + type.name() + "\".");
    }
    byte[] json =
        installation
            .payloads()
            .encode(output, Require.present("The output's value", value), output.valueType());
    add(
        added -> {
          added.setOutput(json);
          return added;
        });
  }

  @Override
  public <O> O dependencyOutput(Output<O> output) {
    List<O> outputs = dependencyOutputs(output);
    if (outputs.size() != 1) {
      throw new IllegalStateException(
          "%s was set by %d of the dependencies of job %d, not by one. Read it with dependencyOutputs."
              .formatted(output, outputs.size(), id()));
    }
    return outputs.get(0);
  }

  @Override
  public <O> List<O> dependencyOutputs(Output<O> output) {
    Require.present("The output", output);
    return read(
        session ->
            JobInputs.outputs(
                session,
                id(),
                output.jobTypes(),
                json -> installation.payloads().<O>decode(output, json, output.valueType())));
  }

  @Override
  public List<JobStatus> dependencies() {
    return read(
        session ->
            JobStatuses.read(
                session, installation.payloads(), JobInputs.dependencies(session, id())));
  }

  @Override
  public <S> Optional<S> signalIfReceived(Signal<S> signal) {
    String name = Require.present("The signal", signal).name();
    if (type.signal().filter(declared -> declared.name().equals(name)).isEmpty()) {
      throw new IllegalArgumentException(
          "%s does not wait for signal \"%s\". Declare it with withSignal.".formatted(type, name));
    }
    return storedSignal(name)
        .map(json -> installation.payloads().<S>decode(signal, json, signal.valueType()));
  }

  @Override
  public <R> R step(String name, Class<R> resultType, Callable<R> work) throws Exception {
    return steps().run(name, Require.present("The result's type", resultType), work);
  }

  @Override
  public <R> R step(String name, TypeRef<R> resultType, Callable<R> work) throws Exception {
    return steps().run(name, Require.present("The result's type", resultType).type(), work);
  }

  @Override
  public String toString() {
    return "Job " + id() + " of type \"" + type.name() + "\"";
  }

  private synchronized DurableSteps steps() {
    requireOpen();
    if (steps == null) {
      steps = new DurableSteps(this);
    }
    return steps;
  }

  Optional<byte[]> storedSignal(String name) {
    return read(session -> JobInputs.signal(session, workflowId(), id(), name));
  }

  Optional<byte[]> storedStep(String name) {
    return read(session -> JobInputs.step(session, id(), name));
  }

  /** Says whether the claim still held. */
  boolean storeStep(String name, byte[] result) {
    return read(session -> JobInputs.storeStep(session, claim, name, result));
  }

  boolean isTransactional() {
    return transaction != null;
  }

  <R> R read(Function<Session, R> work) {
    return Objects.requireNonNullElse(transaction, installation.database()).run(work);
  }

  private synchronized <R> R add(Function<Effects, R> addition) {
    requireOpen();
    if (effects == Effects.NONE) {
      effects = new Effects(workflowId());
    }
    return addition.apply(effects);
  }

  private synchronized void addOnFailure(Consumer<Effects> addition) {
    requireOpen();
    if (onFailure == Effects.NONE) {
      onFailure = new Effects(0);
    }
    addition.accept(onFailure);
  }

  private JobRef append(Effects added, Batch.Entry entry) {
    added.jobs().add(entry);
    return new Ref(this, added.jobs().size() - 1);
  }

  private int indexOf(JobRef dependency) {
    if (dependency instanceof Ref ref && ref.owner() == this) {
      return ref.index();
    }
    throw new IllegalArgumentException("A job can wait only for jobs that this attempt has added.");
  }
}
