package dev.catbird.job;

/**
 * Wraps every call of a handler, on the handler's thread and outside its transaction. What it
 * throws fails the attempt; if it returns, the job is completed. Around a batch it is called once,
 * with the first job.
 */
@FunctionalInterface
public interface JobInterceptor {
  void intercept(Job<?> job, Chain chain) throws Exception;

  /** The remaining interceptors, and then the handler. */
  @FunctionalInterface
  interface Chain {
    void proceed() throws Exception;
  }
}
