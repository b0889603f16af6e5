package dev.catbird.job;

import dev.catbird.error.ClaimLostException;
import dev.catbird.error.internal.Require;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Claims and settles jobs of one type without a runtime, on the pool or in your transaction, under
 * the same limits and fence as a runtime. A job may be settled through any puller of its type.
 * Catbird implements this interface, and may add to it.
 *
 * <p>What settles one job throws {@link dev.catbird.error.ClaimLostException} if that is no longer
 * yours. What settles many answers with those that were not, and settles the others.
 *
 * @param <T> the payload's type
 */
public interface Puller<T> {
  /**
   * Claims up to {@code max} due jobs, 10,000 at most. One that is not settled within {@code
   * visibility} goes back, which counts as a lost claim and uses no attempt.
   */
  List<Job<T>> claim(int max, Duration visibility);

  /**
   * As {@link #claim(int, Duration)}, but waits for a job if there is none. The list is empty if
   * none comes in time. In a transaction, only one at {@code READ COMMITTED} sees new jobs.
   */
  List<Job<T>> claim(int max, Duration visibility, Duration wait);

  /** Claims the next job, if one is due. */
  default Optional<Job<T>> claim(Duration visibility) {
    return claim(1, visibility).stream().findFirst();
  }

  /** Claims and completes up to {@code max} jobs at once: so each is delivered at most once. */
  List<Job<T>> pop(int max);

  /** Keeps the jobs for at least this long from now. */
  List<Job<T>> extendAll(Collection<Job<T>> jobs, Duration visibility);

  /** Completes the jobs, with whatever was added to them. */
  List<Job<T>> completeAll(Collection<Job<T>> jobs);

  /** Ends the jobs' attempts as if a handler had thrown {@code error}. */
  List<Job<T>> failAll(Collection<Job<T>> jobs, Throwable error);

  /** Gives the jobs back at once, with no attempt used. */
  List<Job<T>> releaseAll(Collection<Job<T>> jobs);

  /** Completes the jobs and {@linkplain JobType#withDropOnCompletion drops} them. */
  List<Job<T>> deleteAll(Collection<Job<T>> jobs);

  /** Completes a job and claims the next, in one transaction. */
  Optional<Job<T>> completeAndClaim(Job<T> job, Duration visibility);

  /** Keeps the job for at least this long from now. */
  default void extend(Job<T> job, Duration visibility) {
    requireHeld(extendAll(List.of(Require.present("The job", job)), visibility));
  }

  /** Completes the job, with whatever was added to it. */
  default void complete(Job<T> job) {
    requireHeld(completeAll(List.of(Require.present("The job", job))));
  }

  /** Ends the job's attempt as if a handler had thrown {@code error}. */
  default void fail(Job<T> job, Throwable error) {
    requireHeld(failAll(List.of(Require.present("The job", job)), error));
  }

  /** Gives the job back at once, with no attempt used. */
  default void release(Job<T> job) {
    requireHeld(releaseAll(List.of(Require.present("The job", job))));
  }

  /** Completes the job and {@linkplain JobType#withDropOnCompletion drops} it. */
  default void delete(Job<T> job) {
    requireHeld(deleteAll(List.of(Require.present("The job", job))));
  }

  private void requireHeld(List<Job<T>> lost) {
    if (!lost.isEmpty()) {
      throw new ClaimLostException(
          lost.get(0) + " is no longer yours: it has been settled, or its visibility ran out.");
    }
  }
}
