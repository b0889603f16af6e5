package dev.catbird.internal.worker;

import dev.catbird.error.CatbirdException;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.job.Job;
import dev.catbird.job.JobInterceptor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls a handler through the interceptors, and decides what its ending means for each job. */
final class JobRunner {
  private final List<JobInterceptor> interceptors;
  private final Events events;
  private final Supervisor supervisor;
  private final StartEvents starts = new StartEvents();

  JobRunner(List<JobInterceptor> interceptors, Events events, Supervisor supervisor) {
    this.interceptors = interceptors;
    this.events = events;
    this.supervisor = supervisor;
  }

  /** Runs the task on this thread. A job that the watchdog has ended meanwhile gets no outcome. */
  void run(Task task, long now, Consumer<Outcome> onOutcome) {
    List<Attempt<?>> fit = new ArrayList<>(task.jobs().size());
    task.begin(now);
    for (Attempt<?> job : task.jobs()) {
      Outcome unfit = ifUnfit(job);
      if (unfit == null) {
        fit.add(job);
      } else {
        end(job, unfit, onOutcome);
      }
    }
    if (!fit.isEmpty()) {
      Throwable error = fit.get(0).publishesEvents() ? announceAndCall(fit, now) : call(fit, now);
      Thread.interrupted();
      for (Attempt<?> job : fit) {
        end(job, outcome(job, error), onOutcome);
      }
    }
    Thread.interrupted();
    JobMdc.leave();
  }

  Outcome failure(Attempt<?> job, Throwable error) {
    return Outcome.thrown(job, error, e -> supervisor.report("backoff", e));
  }

  private @Nullable Outcome ifUnfit(Attempt<?> job) {
    try {
      return Outcome.ifUnfit(job);
    } catch (RuntimeException | Error e) {
      return failure(job, e);
    }
  }

  private @Nullable Throwable announceAndCall(List<Attempt<?>> jobs, long now) {
    jobs.forEach(Attempt::beginWait);
    try {
      starts.publish(jobs);
    } catch (CompletionException e) {
      // Not the jobs' fault, so it uses none of their attempts.
      jobs.forEach(job -> job.stop(Outcome.of(job, Kind.RELEASE)));
      Throwable cause = Objects.requireNonNull(e.getCause());
      jobs.get(0).worker().report(cause);
      return cause;
    }
    long published = System.nanoTime();
    jobs.forEach(job -> job.endWait(published));
    return call(jobs, now);
  }

  /** Answers with what the handler threw. */
  private @Nullable Throwable call(List<Attempt<?>> fit, long now) {
    // One that was stopped by now may have ended, and another job may have its key or slot.
    List<Attempt<?>> jobs = new ArrayList<>(fit);
    jobs.removeIf(job -> !job.isRunning());
    if (jobs.isEmpty()) {
      return null;
    }
    Attempt<?> first = jobs.get(0);
    try {
      JobMdc.enter(first);
      jobs.forEach(events::started);
      proceed(first, Collections.unmodifiableList(jobs), 0);
      return null;
    } catch (Throwable e) {
      // A test must hear of it even if the job has completed, or has another error by endWith.
      if (e instanceof AssertionError && supervisor.isByHand()) {
        first.worker().report(e);
      }
      return e;
    } finally {
      events.finished(jobs, now);
    }
  }

  private Outcome outcome(Attempt<?> job, @Nullable Throwable thrown) {
    job.confirmCompletion();
    Outcome committed = job.committedCompletion();
    if (committed != null) {
      if (thrown != null) {
        events.threwAfterCompletion(job, thrown);
      }
      return committed;
    }
    Throwable error = job.endedWith() == null ? thrown : job.endedWith();
    if (error == null && job.completionWritten()) {
      error =
          new CatbirdException(
              job + " called complete and returned, but that transaction did not commit.");
    }
    return error == null ? Outcome.completed(job, false) : failure(job, error);
  }

  private static void end(Attempt<?> job, Outcome own, Consumer<Outcome> onOutcome) {
    Outcome counting = job.end(own);
    if (counting != null) {
      onOutcome.accept(counting);
    }
  }

  @SuppressWarnings("unchecked") // A task's jobs have one registration.
  private <T> void proceed(Attempt<T> first, List<? extends Job<?>> jobs, int next)
      throws Exception {
    if (next == interceptors.size()) {
      first.registration().handler().handle((List<Job<T>>) jobs);
    } else if (first.registration().batchSize() == 1) {
      interceptors.get(next).intercept(first, () -> proceed(first, jobs, next + 1));
    } else {
      interceptors.get(next).interceptBatch(jobs, () -> proceed(first, jobs, next + 1));
    }
  }
}
