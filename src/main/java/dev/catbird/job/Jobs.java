package dev.catbird.job;

import java.time.Instant;

/**
 * The jobs that a filter matches. Each change works through them a thousand at a time, passes over
 * those whose state does not allow it, and says how many it changed. On the pool each thousand is a
 * transaction. Catbird implements this interface, and may add to it.
 */
public interface Jobs {
  /**
   * The first page, of up to {@code limit} jobs, from 1 to 1,000. A filter by type reads 10,000
   * live jobs of each queue and priority for a page, so in a larger backlog a page can be short or
   * empty and still have a next one.
   */
  JobPage list(int limit);

  /** The page after the one that gave this key. */
  JobPage list(int limit, String after);

  /**
   * As {@link #list(int)}, but cheaper, for showing to people. Its statuses have no output and only
   * their last error. A filter by type looks at only the next 1,000 live jobs of each queue and
   * priority, and so may miss some in a large backlog.
   */
  JobPage skim(int limit);

  /** Skims the page after the one that gave this key. */
  JobPage skim(int limit, String after);

  /** Exact up to 10,000. Estimated beyond, and for a type among more live jobs than that. */
  Count count();

  /** Retries those that failed, were cancelled or expired, behind the jobs that are ready. */
  long retry();

  /** As {@link #retry}, but ahead of the ready jobs of their priority. */
  long retryFirst();

  /** Makes those that are due later due now. */
  long runNow();

  /** Makes those that are neither running nor ended due at this time. */
  long reschedule(Instant time);

  /** Cancels each, as {@code cancelJob} does. */
  long cancel();

  /**
   * Removes them for good, with their keys, and says how many went. Those that have not ended are
   * cancelled first; a running one stays until it has ended. A job of a workflow goes only with the
   * whole workflow, once that has ended and its first job matches.
   */
  long purge();
}
