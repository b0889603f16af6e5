package dev.catbird.testing;

import dev.catbird.job.Job;
import dev.catbird.job.RuntimeListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers a {@link RunReport}. */
final class RunRecorder implements RuntimeListener {
  private final List<RunReport.Attempt> attempts = new ArrayList<>();
  private final List<Throwable> errors = new ArrayList<>();

  RunReport report() {
    return new RunReport(attempts, errors);
  }

  void reset() {
    attempts.clear();
    errors.clear();
  }

  /** A runtime takes whatever is thrown for a failed attempt, which would let such a test pass. */
  void rethrowFailedAssertion() {
    for (Throwable error : errors) {
      if (error instanceof AssertionError failed) {
        throw failed;
      }
    }
  }

  @Override
  public void onCompleted(Job<?> job, Duration took) {
    add(job, Ending.COMPLETED, null);
  }

  @Override
  public void onRetry(Job<?> job, Throwable error, Duration delay) {
    add(job, Ending.RETRYING, error);
  }

  @Override
  public void onFailed(Job<?> job, Throwable error) {
    add(job, Ending.FAILED, error);
  }

  @Override
  public void onCancelled(Job<?> job) {
    add(job, Ending.CANCELLED, null);
  }

  @Override
  public void onReleased(Job<?> job) {
    add(job, Ending.SNOOZED, null);
  }

  @Override
  public void onError(String part, Throwable error) {
    errors.add(error);
  }

  private void add(Job<?> job, Ending ending, @Nullable Throwable error) {
    attempts.add(
        new RunReport.Attempt(
            job.id(), job.type().name(), job.attempt(), ending, Optional.ofNullable(error)));
    if (error != null) {
      errors.add(error);
    }
  }
}
