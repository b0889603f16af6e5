package dev.catbird.internal.worker;

import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.report.Listeners;
import dev.catbird.internal.report.SafeLog;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.MessageRow;
import dev.catbird.internal.store.Settlement.Kind;
import dev.catbird.job.FailureHook;
import dev.catbird.job.NewJob;
import dev.catbird.stream.NewMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Tells the log, the listeners and the failure hooks what has happened. */
final class Events {
  private static final Logger LOG = LoggerFactory.getLogger("dev.catbird.jobs");

  private final Listeners listeners;
  private final Map<String, LogAllowance> allowances = new ConcurrentHashMap<>();

  // Hooks may be slow, so they have a thread of their own. If they fall far behind, settling waits.
  private final ThreadPoolExecutor hooks =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          work -> Supervisor.daemon("failure hooks", work),
          new ThreadPoolExecutor.DiscardPolicy());
  private final Semaphore hookRoom = new Semaphore(1000);
  private final Executor hookRunner;

  Events(Listeners listeners, Supervisor supervisor) {
    this.listeners = listeners;
    this.hookRunner = supervisor.isByHand() ? Runnable::run : hooks;
  }

  void started(Attempt<?> job) {
    listeners.tell(listener -> listener.onStarted(job));
  }

  void finished(List<Attempt<?>> jobs, long startedAt) {
    if (!listeners.isEmpty()) {
      Duration took = Duration.ofNanos(System.nanoTime() - startedAt);
      jobs.forEach(job -> listeners.tell(listener -> listener.onFinished(job, took)));
    }
  }

  void completed(Attempt<?> job) {
    if (listeners.isEmpty()) {
      return;
    }
    added(job, job.added());
    listeners.tell(listener -> listener.onCompleted(job, Duration.ofNanos(job.nanosTaken())));
  }

  void written(Outcome outcome) {
    Attempt<?> job = outcome.attempt();
    if (outcome.kind() != Kind.COMPLETE && outcome.effects() != Effects.NONE) {
      added(job, job.addedOnFailure());
    }
    switch (outcome.kind()) {
      case COMPLETE -> completed(job);
      case RETRY -> {
        log(Level.WARN, outcome, "and runs again in " + outcome.delay().toMillis() + " ms");
        listeners.tell(listener -> listener.onRetry(job, errorOf(outcome), outcome.delay()));
      }
      case FAIL, REFUSE -> {
        log(Level.ERROR, outcome, "and will not be tried again");
        listeners.tell(listener -> listener.onFailed(job, errorOf(outcome)));
        runHooks(job, errorOf(outcome));
      }
      case CANCEL -> listeners.tell(listener -> listener.onCancelled(job));
      case EXPIRE -> {
        LOG.debug("{} has expired.", job);
        listeners.tell(listener -> listener.onExpired(job));
      }
      case RELEASE, INTERRUPT, SNOOZE -> {
        if (job.hasBegun()) {
          listeners.tell(listener -> listener.onReleased(job));
        }
      }
    }
  }

  void threwAfterCompletion(Attempt<?> job, Throwable error) {
    SafeLog.withCause(LOG.atWarn(), error).log("{} had completed when its handler threw.", job);
  }

  void claimLost(Attempt<?> job) {
    if (job.hasBegun()) {
      JobMdc.enter(job);
      LOG.warn("{} is no longer this runtime's, so its outcome here was not recorded.", job);
      JobMdc.leave();
      listeners.tell(listener -> listener.onClaimLost(job));
    }
  }

  void closeBy(long deadline) throws InterruptedException {
    hooks.shutdown();
    if (!hooks.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      LOG.warn("Failure hooks were still running when the runtime shut down.");
    }
  }

  private void added(Attempt<?> job, Effects effects) {
    if (!effects.jobs().isEmpty() || !effects.messages().isEmpty()) {
      List<NewJob<?>> jobs =
          effects.jobs().stream().<NewJob<?>>map(entry -> entry.row().job()).toList();
      List<NewMessage> messages = effects.messages().stream().map(MessageRow::message).toList();
      listeners.tell(listener -> listener.onAdded(job, jobs, messages));
    }
  }

  private <T> void runHooks(Attempt<T> job, Throwable error) {
    for (FailureHook<T> hook : job.registration().hooks()) {
      hookRoom.acquireUninterruptibly();
      hookRunner.execute(
          () -> {
            try {
              JobMdc.enter(job);
              hook.onFailure(job, error);
            } catch (Throwable e) {
              SafeLog.withCause(LOG.atError(), e).log("The failure hook of {} threw.", job);
              listeners.error("failure hook", e);
            } finally {
              JobMdc.leave();
              hookRoom.release();
            }
          });
    }
  }

  private void log(Level level, Outcome outcome, String sequel) {
    Attempt<?> job = outcome.attempt();
    int left =
        allowances.computeIfAbsent(level + job.type().name(), key -> new LogAllowance()).take();
    if (left < 0 && !LOG.isDebugEnabled()) {
      return;
    }
    String rest = left == 0 ? " For up to a minute, more such lines go to DEBUG." : "";
    JobMdc.enter(job);
    SafeLog.withCause(LOG.atLevel(left < 0 ? Level.DEBUG : level), errorOf(outcome)).log(
        "{} failed in attempt {} {}.{}", job, job.attempt(), sequel, rest);
    JobMdc.leave();
  }

  private static Throwable errorOf(Outcome outcome) {
    return Objects.requireNonNull(outcome.error());
  }
}
