package dev.catbird.internal.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.catbird.codec.Json;
import dev.catbird.error.CatbirdException;
import dev.catbird.error.CodecException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Enqueuer;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.report.ErrorText;
import dev.catbird.internal.store.Batch;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.Hint;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Settlement;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobState;
import dev.catbird.job.internal.Redirect;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a claim ended, on its way to the database. */
record Outcome(
    JobView<?> job,
    Kind kind,
    @Nullable Throwable error,
    String errorText,
    Duration delay,
    @Nullable Instant time,
    Effects effects)
    implements Settlement {

  /** For the kinds with no error and nothing added. */
  static Outcome of(JobView<?> job, Kind kind) {
    return new Outcome(job, kind, null, "", Duration.ZERO, null, Effects.NONE);
  }

  static Outcome completed(JobView<?> job, boolean drop) {
    Effects effects = job.added();
    boolean drops = drop || job.isToBeDropped() || job.type().dropsOnCompletion();
    if (drops || job.publishesEvents()) {
      effects = effects.copy();
      effects.drop(drops ? job.id() : 0);
      byte[] output = effects.output();
      JobEvents.of(
              job,
              "completed",
              null,
              output == null ? null : Json.of(new String(output, UTF_8)),
              null)
          .ifPresent(effects.messages()::add);
    }
    return new Outcome(job, Kind.COMPLETE, null, "", Duration.ZERO, null, effects);
  }

  /** The outcome of a job that is not to be run at all; otherwise null. */
  static @Nullable Outcome ifUnfit(JobView<?> job) {
    ClaimedJob claim = job.claim;
    if (claim.unwanted() != null) {
      return of(job, claim.unwanted() == JobState.EXPIRED ? Kind.EXPIRE : Kind.CANCEL);
    }
    if (claim.lostClaims() >= job.type().maxLostClaims()) {
      String reason =
          "%s lost its claim %s: each process that ran it died, froze or outran its visibility timeout. It may be the cause."
              .formatted(job, claim.lostClaims() == 1 ? "once" : claim.lostClaims() + " times");
      return failed(job, Kind.REFUSE, new CatbirdException(reason), Duration.ZERO, null);
    }
    try {
      job.payload();
      return null;
    } catch (CodecException e) {
      return failed(job, Kind.FAIL, e, Duration.ZERO, null);
    }
  }

  /** What it means that a handler threw this. */
  static Outcome thrown(JobView<?> job, Throwable thrown, Consumer<Throwable> onBadBackoff) {
    Redirect redirect = thrown instanceof Redirect asked ? asked : null;
    if (redirect != null && redirect.kind() != Redirect.Kind.RETRY) {
      Kind kind = redirect.kind() == Redirect.Kind.SNOOZE ? Kind.SNOOZE : Kind.CANCEL;
      return new Outcome(
          job,
          kind,
          null,
          "",
          redirect.delay(),
          null,
          kind == Kind.CANCEL ? job.addedOnFailure() : Effects.NONE);
    }
    Throwable error = redirect == null ? thrown : Objects.requireNonNull(redirect.getCause());
    if (error instanceof PermanentFailureException
        || job.attempt() >= job.claim.message().retries().maxAttempts(job.type())) {
      return failed(job, Kind.FAIL, error, Duration.ZERO, null);
    }
    Instant time = redirect == null ? null : redirect.time();
    Duration delay =
        time == null
            ? backoff(job, onBadBackoff)
            : Collections.max(List.of(Duration.ZERO, Duration.between(Instant.now(), time)));
    return failed(job, Kind.RETRY, error, delay, time);
  }

  private static Outcome failed(
      JobView<?> job, Kind kind, Throwable error, Duration delay, @Nullable Instant time) {
    String text = ErrorText.of(error);
    Effects effects = job.addedOnFailure().copy();
    JobEvents.of(job, kind == Kind.RETRY ? "retrying" : "failed", null, null, text)
        .ifPresent(effects.messages()::add);
    return new Outcome(job, kind, error, text, delay, time, effects);
  }

  private static Duration backoff(JobView<?> job, Consumer<Throwable> onError) {
    try {
      Backoff backoff = job.claim.message().retries().backoff().orElse(job.type().backoff());
      return Require.notNegative(
          job.type() + ": the backoff's delay", backoff.delayAfter(job.attempt()));
    } catch (RuntimeException | Error e) {
      onError.accept(e);
      return Backoff.standard().delayAfter(job.attempt());
    }
  }

  /** Once this is committed: tells whatever in this process was waiting for it. */
  void followUp() {
    Installation installation = job.installation;
    if (!effects.messages().isEmpty()) {
      installation.sequencer().nudge();
    }
    if (effects.writtenAt() != 0) {
      Enqueuer.wake(
          installation.wakeups(),
          installation.database(),
          effects.jobs().stream().map(Batch.Entry::row).toList(),
          effects.writtenAt());
    }
    if (claim().isInWorkflow() || effects.addsToWorkflow()) {
      installation.wakeups().deliver(List.of(Hint.Other.WORKFLOWS));
    }
    installation.workflowWatch().ended(job.id());
    installation.jobWatch().ended(job.id());
  }

  @Override
  public ClaimedJob claim() {
    return job.claim;
  }

  @Override
  public long delayMicros() {
    return time == null ? Micros.of(delay) : 0;
  }

  @Override
  public long timeMicros() {
    return time == null ? 0 : Math.max(1, Micros.of(time));
  }

  @Override
  public boolean holdsKey() {
    return kind != Kind.RETRY && claim().isOrdered() && !job.type().freesKeyOnFailure();
  }

  /** In a runtime every job is an attempt. */
  Attempt<?> attempt() {
    return (Attempt<?>) job;
  }
}
