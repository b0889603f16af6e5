package dev.catbird.job;

/** Told of a job that has become {@code FAILED}, and so will not be tried again by itself. */
@FunctionalInterface
public interface FailureHook<T> {
  void onFailure(Job<T> job, Throwable error) throws Exception;
}
