package dev.catbird.internal.worker;

import dev.catbird.error.ClaimLostException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.Settlement;
import dev.catbird.job.JobStatus;
import dev.catbird.job.JobType;
import dev.catbird.job.Output;
import dev.catbird.job.Progress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** A job for a test, which reads from memory what a real one reads from the database. */
public final class MadeUpJob<T> extends JobView<T> implements Completable {
  /** What the database would have held. Signals and steps are encoded, by name. */
  public record Inputs(
      Map<String, byte[]> signals,
      List<JobStatus> dependencies,
      Map<String, byte[]> steps,
      boolean cancelled,
      boolean transactional) {}

  /** What a runtime would have written. */
  public record Ended(
      Settlement.Kind kind,
      @Nullable Throwable error,
      Duration delay,
      @Nullable Instant time,
      Effects effects,
      List<Progress> progress,
      List<String> steps) {}

  private final Inputs inputs;
  private final List<Progress> progress = new CopyOnWriteArrayList<>();
  private final List<String> newSteps = new CopyOnWriteArrayList<>();
  private volatile boolean completed;
  private volatile boolean ended;

  public MadeUpJob(ClaimedJob claim, JobType<T> type, Installation installation, Inputs inputs) {
    super(claim, type, installation);
    this.inputs = inputs;
  }

  /** How the job ends if a runtime would not call its handler at all. */
  public Optional<Ended> ifUnfit() {
    return Optional.ofNullable(Outcome.ifUnfit(this)).map(this::ended);
  }

  /** The handler has returned, or thrown this. */
  public Ended end(@Nullable Throwable thrown) {
    Throwable error = endedWith() == null ? thrown : endedWith();
    if (error == null) {
      return ended(Outcome.completed(this, false));
    }
    return ended(
        Outcome.thrown(
            this,
            error,
            bad -> {
              throw new IllegalStateException(type() + ": its backoff threw.", bad);
            }));
  }

  private Ended ended(Outcome outcome) {
    ended = true;
    return new Ended(
        outcome.kind(),
        outcome.error(),
        outcome.delay(),
        outcome.time(),
        outcome.effects(),
        List.copyOf(progress),
        List.copyOf(newSteps));
  }

  /** Nothing is written, so whether the transaction commits is not known. */
  @Override
  public void complete(Sessions transaction) {
    if (completed || ended) {
      throw claimLost();
    }
    completed = true;
  }

  @Override
  void requireOpen() {
    if (completed || ended) {
      throw new IllegalStateException(this + " has ended, so nothing can be added to it.");
    }
  }

  @Override
  ClaimLostException claimLost() {
    return new ClaimLostException(this + " has ended.");
  }

  @Override
  boolean publishesEvents() {
    return false;
  }

  @Override
  boolean isTransactional() {
    return inputs.transactional();
  }

  @Override
  Optional<byte[]> storedSignal(String name) {
    return Optional.ofNullable(inputs.signals().get(name));
  }

  @Override
  Optional<byte[]> storedStep(String name) {
    return Optional.ofNullable(inputs.steps().get(name));
  }

  @Override
  boolean storeStep(String name, byte[] result) {
    return newSteps.add(name);
  }

  @Override
  public List<JobStatus> dependencies() {
    return inputs.dependencies();
  }

  @Override
  public <O> List<O> dependencyOutputs(Output<O> output) {
    return dependencies().stream()
        .filter(dependency -> output.jobTypes().contains(dependency.type()))
        .flatMap(dependency -> dependency.output(output).stream())
        .toList();
  }

  @Override
  public boolean isCancelled() {
    return inputs.cancelled();
  }

  @Override
  public void reportProgress(double fraction, String note) {
    progress.add(new Progress(fraction, note));
  }
}
