package dev.catbird.job;

import dev.catbird.stream.Message;
import dev.catbird.stream.Subscription;
import java.util.List;

/**
 * Wraps every call of a handler, on the handler's thread and outside its transaction. What it
 * throws fails the attempt; if it returns, the job is completed.
 */
@FunctionalInterface
public interface JobInterceptor {
  void intercept(Job<?> job, Chain chain) throws Exception;

  /** Wraps a call of a batch handler: by default as {@link #intercept} does, with the first job. */
  default void interceptBatch(List<? extends Job<?>> jobs, Chain chain) throws Exception {
    intercept(jobs.get(0), chain);
  }

  /**
   * Wraps a call of a {@code consume} or {@code consumeInTransaction} handler, with its
   * acknowledgement. Unless the chain is run to its end, the batch has failed and comes again.
   */
  default void interceptMessages(Subscription subscription, List<Message> messages, Chain chain)
      throws Exception {
    chain.proceed();
  }

  /** The remaining interceptors, and then the handler. */
  @FunctionalInterface
  interface Chain {
    void proceed() throws Exception;
  }
}
