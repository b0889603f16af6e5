package dev.catbird.job;

import java.util.List;

/**
 * Handles many jobs of one type in one call. Returning completes each job that was not given to
 * {@link Job#endWith}; throwing fails each such job's attempt.
 */
@FunctionalInterface
public interface BatchHandler<T> {
  void handle(List<Job<T>> jobs) throws Exception;
}
