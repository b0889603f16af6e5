package dev.catbird.internal.loop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** A thread that repeats a {@link Step}, and tries again after whatever the step throws. */
public final class Loop {
  private static final long FIRST_BACKOFF = MILLISECONDS.toNanos(10);
  private static final long LONGEST_BACKOFF = MILLISECONDS.toNanos(1000);

  private final Supervisor supervisor;
  private final String name;
  private final Step step;
  private final Thread thread;
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile boolean woken;
  private volatile boolean resting;
  private volatile boolean stopped;

  Loop(Supervisor supervisor, String name, Step step) {
    this.supervisor = supervisor;
    this.name = name;
    this.step = step;
    this.thread = Supervisor.daemon(name, this::repeat);
  }

  /** Makes this loop keep the JVM alive while it runs. */
  public Loop keepingJvmAlive() {
    thread.setDaemon(false);
    return this;
  }

  /** Starts the loop, unless it has been. */
  public Loop start() {
    if (!started.get() && !supervisor.isByHand() && started.compareAndSet(false, true)) {
      thread.start();
    }
    return this;
  }

  /** By hand: runs the step on this thread, for as long as it asks for no rest. */
  public void turn() {
    woken = false;
    while (step.run() <= 0) {
      woken = false;
    }
  }

  public void turnIfWoken() {
    if (woken) {
      turn();
    }
  }

  /** Ends the current rest, or the next one if the step is running. Cheap to call often. */
  public void wake() {
    if (!woken) {
      woken = true;
      if (resting) {
        LockSupport.unpark(thread);
      }
    }
  }

  /** Lets the current step be the last. */
  public void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }

  /** Stops the loop, and interrupts a step that has not ended by the deadline. */
  public void stopBy(long deadline) throws InterruptedException {
    stop();
    NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
    thread.interrupt();
  }

  public boolean hasEnded() {
    return !thread.isAlive();
  }

  /** Called by the step: a rest that no wake-up ends. */
  public void pause(long nanos) {
    park(supervisor.isByHand() ? 0 : nanos, false);
  }

  private void repeat() {
    long backoff = 0;
    while (!stopped) {
      woken = false;
      try {
        long rest = step.run();
        if (backoff > 0) {
          backoff = 0;
          supervisor.recovered(name);
        }
        park(rest, true);
      } catch (RuntimeException | Error e) {
        if (!stopped) {
          supervisor.failed(name, e);
        }
        backoff = Math.min(LONGEST_BACKOFF, Math.max(FIRST_BACKOFF, backoff * 2));
        pause(backoff);
      }
    }
  }

  private void park(long nanos, boolean wakeable) {
    long end = System.nanoTime() + nanos;
    resting = wakeable;
    for (long left = nanos; left > 0 && !stopped && !(wakeable && woken); ) {
      // A listener may have left the thread interrupted, and parking would then spin.
      Thread.interrupted();
      LockSupport.parkNanos(left);
      left = end - System.nanoTime();
    }
    resting = false;
  }
}
