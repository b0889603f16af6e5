package dev.catbird.internal.worker;

import dev.catbird.error.ClaimLostException;
import dev.catbird.internal.client.Installation;
import dev.catbird.internal.store.ClaimedJob;
import dev.catbird.internal.store.JobInputs;
import dev.catbird.job.JobType;
import dev.catbird.job.Progress;

/**
 * A job that was claimed without a runtime. Whether it is still the caller's, only a write tells.
 */
final class PulledJob<T> extends JobView<T> {
  private volatile boolean settled;

  PulledJob(ClaimedJob claim, JobType<T> type, Installation installation) {
    super(claim, type, installation);
  }

  void settled() {
    settled = true;
  }

  @Override
  void requireOpen() {
    if (settled) {
      throw new IllegalStateException(this + " has been settled, so nothing can be added to it.");
    }
  }

  @Override
  ClaimLostException claimLost() {
    return new ClaimLostException(
        this + " is no longer yours, or its claim has not been committed.");
  }

  @Override
  boolean publishesEvents() {
    return type().queue().publishesEvents();
  }

  @Override
  public boolean isCancelled() {
    return read(session -> JobInputs.isCancelled(session, id(), workflowId()));
  }

  @Override
  public void reportProgress(double fraction, String note) {
    JobEvents.writeProgress(this, installation.database(), new Progress(fraction, note));
  }
}
