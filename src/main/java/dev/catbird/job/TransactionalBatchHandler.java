package dev.catbird.job;

import java.sql.Connection;
import java.util.List;

/** As {@link BatchHandler}, in one transaction that commits with the jobs' completions. */
@FunctionalInterface
public interface TransactionalBatchHandler<T> {
  /**
   * Handles one batch. The transaction is rolled back only if this throws or no job completes, so
   * undo what was written for a job before giving it to {@link Job#endWith}.
   *
   * @param tx as for a {@link TransactionalJobHandler}
   */
  void handle(List<Job<T>> jobs, Connection tx) throws Exception;
}
