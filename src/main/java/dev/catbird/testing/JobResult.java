package dev.catbird.testing;

import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.store.Batch;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.worker.MadeUpJob;
import dev.catbird.job.JobType;
import dev.catbird.job.NewJob;
import dev.catbird.job.Output;
import dev.catbird.job.Progress;
import dev.catbird.stream.NewMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a runtime would have recorded after a handler ran on a {@link TestJob}. So an attempt that
 * failed has only the jobs and messages that were added for a failure, and no output.
 */
public final class JobResult extends Additions {
  private final JobType<?> type;
  private final MadeUpJob.Ended ended;

  JobResult(JobType<?> type, MadeUpJob.Ended ended, Payloads payloads) {
    super(payloads);
    this.type = type;
    this.ended = ended;
  }

  public Ending ending() {
    return switch (ended.kind()) {
      case COMPLETE -> Ending.COMPLETED;
      case RETRY -> Ending.RETRYING;
      case FAIL, REFUSE -> Ending.FAILED;
      case SNOOZE, RELEASE, INTERRUPT -> Ending.SNOOZED;
      case CANCEL, EXPIRE -> Ending.CANCELLED;
    };
  }

  /**
   * Checks how the attempt ended.
   *
   * @throws AssertionError with the handler's error, if there was one, as its cause
   */
  public JobResult assertEnding(Ending expected) {
    if (ending() != Require.present("The ending", expected)) {
      throw new AssertionError("Expected " + expected + ", but it was " + this, ended.error());
    }
    return this;
  }

  /** {@code assertEnding(Ending.COMPLETED)}. */
  public JobResult assertCompleted() {
    return assertEnding(Ending.COMPLETED);
  }

  /** What the attempt failed with. */
  public Optional<Throwable> error() {
    return Optional.ofNullable(ended.error());
  }

  /** The snooze, or the backoff before the next attempt; empty if the handler named a time. */
  public Optional<Duration> delay() {
    boolean again = ending() == Ending.SNOOZED || ending() == Ending.RETRYING;
    return again && ended.time() == null ? Optional.of(ended.delay()) : Optional.empty();
  }

  /** The time that the handler gave {@code retryAt}, if an attempt remains. */
  public Optional<Instant> retryTime() {
    return Optional.ofNullable(ended.time());
  }

  /** The jobs that were added, with their options and in order, except compensations. */
  public List<NewJob<?>> jobs() {
    return entries(false).<NewJob<?>>map(entry -> entry.row().job()).toList();
  }

  /** The jobs that the first added job that equals this one waits for. */
  public List<NewJob<?>> dependenciesOf(NewJob<?> job) {
    List<Batch.Entry> all = ended.effects().jobs();
    Batch.Entry entry =
        entries(false)
            .filter(added -> added.row().job().equals(job))
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(job + " is not among the added jobs: " + jobs()));
    return Arrays.stream(entry.after()).<NewJob<?>>mapToObj(i -> all.get(i).row().job()).toList();
  }

  /** What was registered with {@code onWorkflowFailure}, in that order. */
  public List<NewJob<?>> compensations() {
    return entries(true).<NewJob<?>>map(entry -> entry.row().job()).toList();
  }

  /** The messages that were published, with their keys and headers. */
  public List<NewMessage> messages() {
    return ended.effects().messages().stream().map(MessageRow::message).toList();
  }

  /**
   * The output, if the job completed with one.
   *
   * @throws IllegalArgumentException if {@code output} belongs to another job type
   */
  public <O> Optional<O> output(Output<O> output) {
    return MadeUpStatus.decode(output, type.name(), ended.effects().output(), payloads);
  }

  /** Every report of progress, in order. */
  public List<Progress> progress() {
    return ended.progress();
  }

  /** The names of the durable steps that ran to their end in this attempt, in order. */
  public List<String> steps() {
    return ended.steps();
  }

  @Override
  public String toString() {
    return ending() + error().map(error -> " after " + error).orElse("");
  }

  @Override
  List<Added> addedJobs() {
    return entries(false)
        .map(Batch.Entry::row)
        .map(row -> Added.of(row.scope(), Objects.requireNonNull(row.body()).payload(), payloads))
        .toList();
  }

  @Override
  List<Added> addedMessages() {
    return ended.effects().messages().stream()
        .map(row -> Added.of(row.scope(), row.body().payload(), payloads))
        .toList();
  }

  @Override
  String context() {
    return ending() == Ending.COMPLETED ? "" : "\nThe attempt did not complete: " + this;
  }

  private Stream<Batch.Entry> entries(boolean compensations) {
    return ended.effects().jobs().stream().filter(entry -> entry.compensation() == compensations);
  }
}
