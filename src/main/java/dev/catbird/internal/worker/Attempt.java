package dev.catbird.internal.worker;

import dev.catbird.error.ClaimLostException;
import dev.catbird.error.HandlerTimeoutException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.client.Payloads;
import dev.catbird.internal.loop.Supervisor;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Micros;
import dev.catbird.internal.store.Session;
import dev.catbird.internal.store.Settlements;
import dev.catbird.job.Job;
import dev.catbird.job.JobType;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A claimed job in this process. Its handler's thread and the watchdog may both want to end it;
 * exactly one of them gets an outcome, from {@link #end} or {@link #abandonIfStuck}.
 */
public final class Attempt<T> implements Job<T> {
  /** How long an interrupted handler has to return before the attempt ends without it. */
  private static final long TIME_TO_STOP = TimeUnit.MILLISECONDS.toNanos(500);

  private final ClaimedJob claim;
  private final Registration<T> registration;
  private final QueueWorker worker;
  private final Installation installation;
  private final Lease lease;
  private final long claimedAt;
  private volatile @Nullable T payload;
  private volatile boolean completionWritten;
  private volatile boolean completionCommitted;

  // Guarded by this. The thread is set only while the handler runs, so no interrupt strays.
  private @Nullable Thread thread;
  private long startedAt;
  private long nanosTaken;
  private @Nullable Outcome stopped;
  private long stoppedAt;
  private @Nullable Runnable onAbandon;

  Attempt(
      ClaimedJob claim,
      Registration<T> registration,
      QueueWorker worker,
      Installation installation,
      Lease lease,
      long claimedAt) {
    this.claim = claim;
    this.registration = registration;
    this.worker = worker;
    this.installation = installation;
    this.lease = lease;
    this.claimedAt = claimedAt;
  }

  @Override
  public long id() {
    return claim.id();
  }

  @Override
  public JobType<T> type() {
    return registration.type();
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // Null only where T is Void.
  public T payload() {
    T decoded = payload;
    if (decoded == null) {
      decoded = (T) installation.payloads().decode(type(), claim.payload(), type().payloadType());
      payload = decoded;
    }
    return decoded;
  }

  @Override
  public Map<String, String> headers() {
    return Payloads.decodeHeaders(claim.headers());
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
  public String toString() {
    return "Job " + id() + " of type \"" + type().name() + "\"";
  }

  /** Writes the completion in a transaction. With {@code mustHold} a lost claim aborts it. */
  public void complete(Session session, boolean mustHold) {
    if (!isRunning() || !Settlements.complete(session, claim, mustHold)) {
      throw new ClaimLostException(
          this
              + " is no longer this handler's to complete: it has ended, timed out or been taken"
              + " over. Roll the transaction back.");
    }
    completionWritten = true;
  }

  ClaimedJob claim() {
    return claim;
  }

  Registration<T> registration() {
    return registration;
  }

  QueueWorker worker() {
    return worker;
  }

  Lease lease() {
    return lease;
  }

  long claimedAt() {
    return claimedAt;
  }

  /** Whether the completion was written in a transaction, which may not have committed. */
  boolean completionWritten() {
    return completionWritten;
  }

  boolean completionCommitted() {
    return completionCommitted;
  }

  void committed() {
    completionCommitted = true;
  }

  synchronized long nanosTaken() {
    return nanosTaken;
  }

  synchronized boolean hasBegun() {
    return startedAt != 0;
  }

  synchronized boolean isRunning() {
    return thread != null && stopped == null;
  }

  synchronized void begin(long now) {
    thread = Thread.currentThread();
    startedAt = now;
  }

  /** What must be torn down if the handler never returns. It is run on a thread of its own. */
  synchronized void onAbandon(Runnable tearDown) {
    onAbandon = tearDown;
  }

  /** The handler is done. Answers with the outcome that counts, or null if it was abandoned. */
  synchronized @Nullable Outcome end(Outcome own) {
    if (thread == null) {
      return null;
    }
    thread = null;
    nanosTaken = System.nanoTime() - startedAt;
    // A handler that returns after an interrupt may have left its work half done.
    return stopped == null || completionCommitted ? own : stopped;
  }

  /** Interrupts the handler. However it then ends, the attempt has this outcome. */
  synchronized void stop(Outcome outcome) {
    if (thread != null && stopped == null) {
      stopped = outcome;
      stoppedAt = System.nanoTime();
      thread.interrupt();
    }
  }

  synchronized boolean hasTimedOut(long now) {
    return isRunning() && now - startedAt > type().timeout().toNanos();
  }

  synchronized HandlerTimeoutException timeoutError() {
    HandlerTimeoutException error =
        new HandlerTimeoutException(
            this + " ran past its timeout of " + type().timeout() + ". Raise it with withTimeout.");
    if (thread != null) {
      error.setStackTrace(thread.getStackTrace());
    }
    return error;
  }

  /** Ends an attempt whose handler was stopped and has not returned; otherwise null. */
  synchronized @Nullable Outcome abandonIfStuck(long now) {
    if (thread == null || stopped == null || now - stoppedAt < TIME_TO_STOP) {
      return null;
    }
    if (onAbandon != null) {
      Supervisor.daemon("tear-down", onAbandon).start();
    }
    return end(stopped);
  }
}
