package dev.catbird;

import dev.catbird.RuntimeHealth.State;
import dev.catbird.error.AwaitTimeoutException;
import dev.catbird.error.internal.Require;
import dev.catbird.internal.client.Interrupts;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.runtime.Engine;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Runs handlers in this process, until it is shut down. It keeps the JVM alive, and keeps one of
 * the pool's connections for heartbeats and wake-ups. Any number of runtimes, in any number of
 * processes, can serve the same queues.
 */
public final class CatbirdRuntime implements AutoCloseable {
  private final Engine engine;
  private final Runtimes runtimes;
  private final Duration defaultGrace;
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private volatile boolean stopping;
  private volatile boolean paused;
  private volatile long graceEnds;

  CatbirdRuntime(Engine engine, Runtimes runtimes, Duration defaultGrace) {
    this.engine = engine;
    this.runtimes = runtimes;
    this.defaultGrace = defaultGrace;
  }

  /**
   * Stops claiming, gives back at once the jobs that have not started, and waits up to {@code
   * grace} for running handlers. Those still running then are interrupted and their jobs given
   * back, with no attempt used. A second call can shorten the wait. Called from a handler or
   * listener, it begins the shutdown and returns false at once.
   *
   * @return whether every running handler finished in time
   */
  public boolean shutdown(Duration grace) {
    beginShutdown(Require.notNegative("The grace period", grace));
    // Not interruptible, so that a close during an interrupt still leaves nothing behind.
    return !Supervisor.ownsCurrentThread() && stopped.join();
  }

  /** Starts no more jobs in this runtime, on any queue. Running ones go on, and so do consumers. */
  public void pause() {
    setPaused(true);
  }

  /**
   * Pauses, and waits for this runtime's running jobs to end.
   *
   * @throws AwaitTimeoutException if they have not in time; the runtime stays paused
   */
  public void pause(Duration wait) {
    Require.notNegative("The wait", wait);
    pause();
    Interrupts.unchecked(
        "waiting for running jobs",
        () -> {
          if (!engine.awaitNoJobs(wait)) {
            throw new AwaitTimeoutException(
                "The runtime is paused, but jobs were still running after " + wait + ".");
          }
        });
  }

  /** Undoes {@link #pause()}. */
  public void resume() {
    setPaused(false);
  }

  /** How this runtime stands now. It asks the database nothing and never waits. */
  public RuntimeHealth health() {
    if (stopped.isDone()) {
      return new RuntimeHealth(State.STOPPED, List.of());
    }
    return new RuntimeHealth(
        stopping ? State.STOPPING : paused ? State.PAUSED : State.RUNNING,
        engine.troubles().stream().map(trouble -> trouble.as(RuntimeHealth.Failure::new)).toList());
  }

  /** Shuts down with no grace: running handlers are interrupted at once. */
  public void shutdownNow() {
    shutdown(Duration.ZERO);
  }

  /** Shuts down with the grace period that the runtime was built with. */
  @Override
  public void close() {
    shutdown(defaultGrace);
  }

  private synchronized void setPaused(boolean paused) {
    this.paused = paused;
    engine.setPaused(paused);
  }

  void beginShutdown() {
    beginShutdown(defaultGrace);
  }

  private synchronized void beginShutdown(Duration grace) {
    long end = System.nanoTime() + grace.toNanos();
    if (!stopping || end - graceEnds < 0) {
      graceEnds = end;
    }
    if (!stopping) {
      stopping = true;
      engine.stopTaking();
      Supervisor.daemon("shutdown", this::stop).start();
    }
  }

  private void stop() {
    try {
      boolean graceful = engine.stop(() -> System.nanoTime() - graceEnds >= 0);
      runtimes.remove(this);
      stopped.complete(graceful);
    } catch (InterruptedException | RuntimeException | Error e) {
      stopped.completeExceptionally(e);
    }
  }
}
