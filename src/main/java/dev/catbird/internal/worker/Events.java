package dev.catbird.internal.worker;

import dev.catbird.error.CodecException;
import dev.catbird.error.DatabaseException;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.job.FailureHook;
import dev.catbird.job.RuntimeListener;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.spi.LoggingEventBuilder;

/** Tells the log, the listeners and the failure hooks what has happened. */
final class Events {
  private static final Logger LOG = LoggerFactory.getLogger("dev.catbird.jobs");

  private final List<RuntimeListener> listeners;
  private final AtomicBoolean listenerHasThrown = new AtomicBoolean();

  // Hooks may be slow, so they have a thread of their own. If they fall far behind, settling waits.
  private final ThreadPoolExecutor hooks =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(1000),
          work -> Supervisor.daemon("failure hooks", work),
          new ThreadPoolExecutor.CallerRunsPolicy());

  Events(List<RuntimeListener> listeners) {
    this.listeners = listeners;
  }

  void started(Attempt<?> job) {
    tell(listener -> listener.onStarted(job));
  }

  void completed(Attempt<?> job) {
    tell(listener -> listener.onCompleted(job, Duration.ofNanos(job.nanosTaken())));
  }

  void written(Outcome outcome) {
    Attempt<?> job = outcome.job();
    switch (outcome.kind()) {
      case COMPLETE -> completed(job);
      case RETRY -> {
        log(Level.WARN, outcome, "and runs again in " + outcome.delay().toMillis() + " ms");
        tell(listener -> listener.onRetry(job, errorOf(outcome), outcome.delay()));
      }
      case FAIL, REFUSE -> {
        log(Level.ERROR, outcome, "and will not be tried again");
        tell(listener -> listener.onFailed(job, errorOf(outcome)));
        runHooks(job, errorOf(outcome));
      }
      case RELEASE, INTERRUPT -> {
        if (job.hasBegun()) {
          tell(listener -> listener.onReleased(job));
        }
      }
    }
  }

  void claimLost(Attempt<?> job) {
    if (job.hasBegun()) {
      JobMdc.enter(job);
      LOG.warn("{} is no longer this runtime's, so its outcome here was not recorded.", job);
      JobMdc.leave();
      tell(listener -> listener.onClaimLost(job));
    }
  }

  void error(String part, Throwable error) {
    tell(listener -> listener.onError(part, error));
  }

  void closeBy(long deadline) throws InterruptedException {
    hooks.shutdown();
    if (!hooks.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
      LOG.warn("Failure hooks were still running when the runtime shut down.");
    }
  }

  private <T> void runHooks(Attempt<T> job, Throwable error) {
    for (FailureHook<T> hook : job.registration().hooks()) {
      hooks.execute(
          () -> {
            try {
              JobMdc.enter(job);
              hook.onFailure(job, error);
            } catch (Throwable e) {
              withCause(LOG.atError(), e).log("The failure hook of {} threw.", job);
              error("failure hook", e);
            } finally {
              JobMdc.leave();
            }
          });
    }
  }

  private void tell(Consumer<RuntimeListener> event) {
    for (int i = 0; i < listeners.size(); i++) {
      try {
        event.accept(listeners.get(i));
      } catch (Throwable e) {
        // A listener that throws once is likely to throw for every job.
        Level level = listenerHasThrown.getAndSet(true) ? Level.DEBUG : Level.ERROR;
        withCause(LOG.atLevel(level), e).log("A listener threw. Later such errors go to DEBUG.");
      }
    }
  }

  private static void log(Level level, Outcome outcome, String sequel) {
    Attempt<?> job = outcome.job();
    JobMdc.enter(job);
    withCause(LOG.atLevel(level), errorOf(outcome))
        .log("{} failed in attempt {} {}.", job, job.attempt(), sequel);
    JobMdc.leave();
  }

  private static LoggingEventBuilder withCause(LoggingEventBuilder line, Throwable error) {
    // The causes of these two quote payloads.
    if (error instanceof CodecException || error instanceof DatabaseException) {
      return line.setCause(new Summary(error.toString()));
    }
    return line.setCause(ErrorText.isModest(error) ? error : new Summary(ErrorText.of(error)));
  }

  private static Throwable errorOf(Outcome outcome) {
    return Objects.requireNonNull(outcome.error());
  }

  /** Stands in the log for an exception that must not be printed whole. */
  private static final class Summary extends Exception {
    Summary(String text) {
      super(text, null, false, false);
    }
  }
}
