package dev.catbird.internal.worker;

import dev.catbird.codec.TypeRef;
import dev.catbird.error.ClaimLostException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.client.StoredMessage;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.JobInputs;
import dev.catbird.internal.store.JobRow;
import dev.catbird.internal.store.JobStatuses;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Sessions;
import dev.catbird.job.Job;
import dev.catbird.job.JobRef;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Signal;
import dev.catbird.job.internal.Redirect;
import dev.catbird.job.internal.Timing;
import dev.catbird.stream.Message;
import dev.catbird.stream.NewMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a handler reads of its job and adds to it. {@link Attempt} has the job's life. */
abstract class JobView<T> implements Job<T> {
  final ClaimedJob claim;
  final Installation installation;
  private final JobType<T> type;
  private volatile @Nullable T payload;

  /** The handler's transaction, if it has one: the pool may have no second connection for it. */
  private volatile @Nullable Sessions transaction;

  // Guarded by this, and made only when needed.
  private @Nullable Additions additions;
  private @Nullable Throwable endedWith;
  private volatile boolean toBeDropped;
  private @Nullable DurableSteps steps;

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
    return additions == null ? Effects.NONE : additions.onCompletion();
  }

  synchronized Effects addedOnFailure() {
    return additions == null ? Effects.NONE : additions.onFailure();
  }

  synchronized @Nullable Throwable endedWith() {
    return endedWith;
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
    return claim
        .shared()
        .map(envelope -> new StoredMessage(envelope, claim.body(), installation.payloads()));
  }

  @Override
  public void publish(NewMessage message) {
    MessageRow row = installation.payloads().row(message);
    add(added -> added.onCompletion().messages().add(row));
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
    JobRow row = installation.payloads().row(job);
    add(added -> added.enqueueOnFailure(row));
  }

  @Override
  public void publishOnFailure(NewMessage message) {
    MessageRow row = installation.payloads().row(message);
    add(added -> added.onFailure().messages().add(row));
  }

  @Override
  public JobRef enqueue(NewJob<?> job) {
    JobRow row = installation.payloads().row(job);
    return addJob(added -> added.enqueue(row));
  }

  @Override
  public JobRef enqueueAfter(NewJob<?> job, JobRef... dependencies) {
    JobRow row = installation.payloads().row(job);
    return addJob(added -> added.enqueueAfter(row, dependencies));
  }

  @Override
  public void enqueueInPlace(NewJob<?> job) {
    JobRow row = installation.payloads().row(job);
    add(added -> added.enqueueInPlace(row, id()));
  }

  @Override
  public void onWorkflowFailure(NewJob<?> compensation) {
    JobRow row = installation.payloads().row(compensation);
    add(added -> added.compensate(row));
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
    add(added -> added.onCompletion().setOutput(json));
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

  /** Says whether the handler may go on. */
  boolean storeStep(String name, byte[] result) {
    return read(session -> JobInputs.storeStep(session, claim, name, result));
  }

  boolean isTransactional() {
    return transaction != null;
  }

  <R> R read(Function<Session, R> work) {
    return Objects.requireNonNullElse(transaction, installation.database()).run(work);
  }

  private synchronized void add(Consumer<Additions> addition) {
    addition.accept(openAdditions());
  }

  private synchronized JobRef addJob(Function<Additions, JobRef> addition) {
    return addition.apply(openAdditions());
  }

  private Additions openAdditions() {
    requireOpen();
    if (additions == null) {
      additions = new Additions(workflowId());
    }
    return additions;
  }
}
