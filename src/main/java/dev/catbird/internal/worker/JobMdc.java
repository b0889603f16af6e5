package dev.catbird.internal.worker;

import dev.catbird.job.Job;
import org.slf4j.MDC;

/** Names the job in the MDC of the thread that works on it. */
final class JobMdc {
  private JobMdc() {}

  static void enter(Job<?> job) {
    MDC.put("catbird.job.id", Long.toString(job.id()));
    MDC.put("catbird.job.type", job.type().name());
    MDC.put("catbird.job.attempt", Integer.toString(job.attempt()));
    MDC.put("catbird.queue", job.type().queue().name());
  }

  /** Clears all of it: the thread is ours, and what one handler put there is not the next one's. */
  static void leave() {
    MDC.clear();
  }
}
