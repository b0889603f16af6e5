package dev.catbird.internal.worker;

import dev.catbird.error.ClaimLostException;
import dev.catbird.error.DatabaseException;
import dev.catbird.error.HandlerTimeoutException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.lease.Lease;
import dev.catbird.internal.loop.Call;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.Effects;
import dev.catbird.internal.store.HandlerTransaction;
import dev.catbird.internal.store.Sessions;
import dev.catbird.internal.store.Settlement;
import dev.catbird.internal.store.Settlements;
import dev.catbird.job.Progress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A claimed job in this process. Its handler's thread and the watchdog may both want to end it;
 * exactly one of them gets an outcome, from {@link #end} or {@link #abandon}.
 */
public final class Attempt<T> extends JobView<T> implements Completable {
  private final Registration<T> registration;
  private final QueueWorker worker;
  private final Lease lease;
  private final long claimedAt;

  private volatile @Nullable Outcome completion;
  private volatile boolean completionCommitted;
  private volatile boolean foundLost;
  private volatile boolean interrupted;

  private volatile boolean waiting;
  private volatile long timedFrom;

  private final Call<Outcome> call = new Call<>();

  // Guarded by this.
  private long nanosTaken;

  Attempt(
      ClaimedJob claim,
      Registration<T> registration,
      QueueWorker worker,
      Installation installation,
      Lease lease,
      long claimedAt) {
    super(claim, registration.type(), installation);
    this.registration = registration;
    this.worker = worker;
    this.lease = lease;
    this.claimedAt = claimedAt;
  }

  /** Writes the completion in the user's transaction, which a lost claim leaves usable. */
  @Override
  public void complete(Sessions transaction) {
    Outcome outcome = Outcome.completed(this, false);
    requireRunning();
    if (!transaction.run(
        session -> Settlements.complete(session, claim, outcome.effects(), false))) {
      throw claimLost();
    }
    completion = outcome;
    writeEffects(transaction, outcome);
  }

  /** Writes the completion and commits, or throws and does neither. */
  void completeAndCommit(HandlerTransaction transaction) {
    // The handler may have called complete itself, and a savepoint may have undone that since.
    if (isCompletedIn(transaction.sessions())) {
      transaction.commit();
    } else {
      requireRunning();
      Outcome outcome = Outcome.completed(this, false);
      writeEffects(transaction.sessions(), outcome);
      transaction.commitWith(
          session -> Settlements.complete(session, claim, outcome.effects(), true));
      completion = outcome;
    }
    completionCommitted = true;
  }

  /**
   * Once the handler has returned: finds out whether a transaction of its own completed the job.
   */
  void confirmCompletion() {
    try {
      completionCommitted = completionCommitted || isCompletedIn(installation.database());
    } catch (DatabaseException e) {
      // The failure that follows is fenced: if the job did complete, it finds no row.
      worker.report(e);
    }
  }

  boolean isCompletedIn(Sessions sessions) {
    return completionWritten()
        && !sessions
            .run(session -> Settlements.endedBy(session, List.of(claim), "COMPLETED"))
            .isEmpty();
  }

  @Override
  synchronized void requireOpen() {
    if (completionWritten() || !isUnended()) {
      throw new IllegalStateException(
          this
              + (completionWritten() ? " has been completed" : " is not running")
              + ", so nothing can be added to it.");
    }
  }

  @Override
  boolean storeStep(String name, byte[] result) {
    // A step that returned after a stop may have left its work half done. Without an interrupt the
    // call has other jobs, which an exception would fail.
    return isRunning() ? super.storeStep(name, result) : !interrupted && isUnended();
  }

  void requireRunning() {
    if (!isRunning()) {
      throw claimLost();
    }
  }

  /** Whether its handler has been told that the job is no longer its own. */
  boolean wasFoundLost() {
    return foundLost;
  }

  @Override
  ClaimLostException claimLost() {
    foundLost = true;
    return new ClaimLostException(
        this
            + " is no longer this handler's: it has ended, timed out or been taken over. Roll the transaction back.");
  }

  @Override
  boolean publishesEvents() {
    return worker.queue().publishesEvents();
  }

  @Override
  public boolean isCancelled() {
    Outcome stopped = call.stoppedBy();
    return stopped != null && stopped.kind() == Settlement.Kind.CANCEL;
  }

  @Override
  public void reportProgress(double fraction, String note) {
    worker.progress(this, new Progress(fraction, note));
  }

  /** The completion that a transaction committed; otherwise null. */
  @Nullable Outcome committedCompletion() {
    return completionCommitted ? completion : null;
  }

  private void writeEffects(Sessions transaction, Outcome outcome) {
    Effects.write(transaction, List.of(outcome.effects()), installation.wakeups());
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
    return completion != null;
  }

  boolean completionCommitted() {
    return completionCommitted;
  }

  /** The error that counts in place of however the handler ends, such as a timeout. */
  synchronized @Nullable Throwable overridingError() {
    Outcome stopped = call.stoppedBy();
    return stopped == null || completionCommitted ? endedWith() : stopped.error();
  }

  synchronized long nanosTaken() {
    return nanosTaken;
  }

  boolean hasBegun() {
    return call.startedAt() != 0;
  }

  boolean isRunning() {
    return call.isRunning();
  }

  boolean isUnended() {
    return call.thread() != null;
  }

  void begin(long now) {
    timedFrom = now;
    call.begin(now);
  }

  /** The handler cannot be entered yet, for want of the database. That is not the job's fault. */
  void beginWait() {
    waiting = true;
  }

  /** The handler has its whole timeout from here. */
  void endWait(long now) {
    // In this order, or the watchdog could take the wait for the handler's time.
    timedFrom = now;
    waiting = false;
  }

  void onAbandon(Runnable tearDown) {
    call.onAbandon(tearDown);
  }

  /** The handler is done. Answers with the outcome that counts, or null if it was abandoned. */
  synchronized @Nullable Outcome end(Outcome own) {
    if (!call.end()) {
      return null;
    }
    nanosTaken = System.nanoTime() - call.startedAt();
    Outcome stopped = call.stoppedBy();
    // A handler that returns after an interrupt may have left its work half done.
    return stopped == null || completionCommitted ? own : stopped;
  }

  /** However the handler then ends, the attempt has this outcome. False if it was not running. */
  boolean stop(Outcome outcome) {
    return call.stop(outcome);
  }

  void expectInterrupt() {
    interrupted = true;
  }

  /** False if the attempt has ended. Only for {@link Task}, whose jobs share the thread. */
  boolean interrupt() {
    return call.interrupt();
  }

  /** The outcome of an attempt that has run or waited too long; otherwise null. */
  @Nullable Outcome ifOverdue(long now, JobRunner runner) {
    boolean waits = waiting;
    if (!isOverdue(now, waits)) {
      return null;
    }
    return waits ? Outcome.of(this, Settlement.Kind.RELEASE) : runner.failure(this, timeoutError());
  }

  private HandlerTimeoutException timeoutError() {
    HandlerTimeoutException error =
        new HandlerTimeoutException(
            this + " ran past its timeout of " + type().timeout() + ". Raise it with withTimeout.");
    Thread thread = call.thread();
    if (thread != null) {
      error.setStackTrace(thread.getStackTrace());
    }
    return error;
  }

  /** Whether the handler was stopped, and has had its time to return. */
  boolean isStuck(long now) {
    // A cancelled job keeps its key and slot for as long as its handler runs, up to its timeout.
    return call.isStuck(now) && (!isCancelled() || isOverdue(now, waiting));
  }

  /** Ends a stopped attempt without its handler. Answers with null if that has just returned. */
  synchronized @Nullable Outcome abandon() {
    if (!call.abandon()) {
      return null;
    }
    nanosTaken = System.nanoTime() - call.startedAt();
    return call.stoppedBy();
  }

  // A short timeout must not cut off every wait, and a pool may keep its caller for ever.
  private boolean isOverdue(long now, boolean waits) {
    long taken = now - timedFrom;
    return taken > type().timeout().toNanos()
        && (!waits || taken > worker.queue().claimDuration().toNanos());
  }
}
