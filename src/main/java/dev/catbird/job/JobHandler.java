package dev.catbird.job;

/** Does a job's work. Returning completes the job; throwing anything fails the attempt. */
@FunctionalInterface
public interface JobHandler<T> {
  void handle(Job<T> job) throws Exception;
}
