package dev.catbird.internal.store;

import dev.catbird.internal.store.JobChanges.Ended;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Retries many jobs, a batch at a time. Each batch must be part of a transaction. */
public final class BulkRetry {
  /** Compensations by workflow. They can rejoin only once a later job has reopened it. */
  private final Map<Long, List<Long>> refused = new HashMap<>();

  /** Answers with the jobs that were retried. */
  public List<Long> next(Session session, List<Long> ids) {
    List<Ended> ended = JobChanges.retriable(session, ids);
    List<Long> retried =
        JobChanges.retryUngrouped(
            session, ended.stream().filter(job -> job.workflow() == 0).map(Ended::id).toList());
    ended.stream().filter(job -> job.workflow() != 0).forEach(job -> retry(session, job, retried));
    return retried;
  }

  private void retry(Session session, Ended job, List<Long> retried) {
    if (JobChanges.retry(session, job.id())) {
      retried.add(job.id());
      Objects.requireNonNullElse(refused.remove(job.workflow()), List.<Long>of()).stream()
          .filter(compensation -> JobChanges.retry(session, compensation))
          .forEach(retried::add);
    } else if (!job.grouped()) {
      refused.computeIfAbsent(job.workflow(), workflow -> new ArrayList<>()).add(job.id());
    }
  }
}
