package dev.catbird.internal.worker;

import dev.catbird.error.CatbirdException;
import dev.catbird.error.CodecException;
import dev.catbird.error.PermanentFailureException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.job.Backoff;
import dev.catbird.job.JobInterceptor;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls a job's handler through the interceptors, and decides what its ending means. */
final class JobRunner {
  private static final int MOST_LOST_CLAIMS = 3;

  private final List<JobInterceptor> interceptors;
  private final Events events;
  private final Supervisor supervisor;

  JobRunner(List<JobInterceptor> interceptors, Events events, Supervisor supervisor) {
    this.interceptors = interceptors;
    this.events = events;
    this.supervisor = supervisor;
  }

  /** Runs the attempt on this thread. Answers with null if the watchdog has ended it meanwhile. */
  @Nullable Outcome run(Attempt<?> job, long now) {
    job.begin(now);
    Outcome outcome;
    try {
      JobMdc.enter(job);
      outcome = attempt(job);
    } catch (Throwable e) {
      outcome = threw(job, e);
    }
    Outcome counting = job.end(outcome);
    Thread.interrupted();
    JobMdc.leave();
    return counting;
  }

  private Outcome threw(Attempt<?> job, Throwable error) {
    Thread.interrupted();
    job.confirmCompletion();
    if (!job.completionCommitted()) {
      return failure(job, error);
    }
    events.threwAfterCompletion(job, error);
    return Outcome.of(job, Kind.COMPLETE);
  }

  Outcome failure(Attempt<?> job, Throwable error) {
    return error instanceof PermanentFailureException || job.attempt() >= job.type().maxAttempts()
        ? Outcome.failed(job, Kind.FAIL, error, Duration.ZERO)
        : Outcome.failed(job, Kind.RETRY, error, delay(job));
  }

  private Outcome attempt(Attempt<?> job) throws Exception {
    if (job.claim().lostClaims() >= MOST_LOST_CLAIMS) {
      String reason =
          "%s lost its claim %d times: each process that ran it died or froze. It may be the cause."
              .formatted(job, job.claim().lostClaims());
      return Outcome.failed(job, Kind.REFUSE, new CatbirdException(reason), Duration.ZERO);
    }
    try {
      job.payload();
    } catch (CodecException e) {
      return Outcome.failed(job, Kind.FAIL, e, Duration.ZERO);
    }
    events.started(job);
    proceed(job, 0);
    Thread.interrupted();
    job.confirmCompletion();
    if (job.completionWritten() && !job.completionCommitted()) {
      return failure(
          job,
          new CatbirdException(
              job + " called complete and returned, but that transaction did not commit."));
    }
    return Outcome.of(job, Kind.COMPLETE);
  }

  private <T> void proceed(Attempt<T> job, int next) throws Exception {
    if (next < interceptors.size()) {
      interceptors.get(next).intercept(job, () -> proceed(job, next + 1));
    } else {
      job.registration().handler().handle(job);
    }
  }

  private Duration delay(Attempt<?> job) {
    try {
      return Require.notNegative(
          job.type() + ": the backoff's delay", job.type().backoff().delayAfter(job.attempt()));
    } catch (RuntimeException | Error e) {
      supervisor.report("backoff", e);
      return Backoff.standard().delayAfter(job.attempt());
    }
  }
}
