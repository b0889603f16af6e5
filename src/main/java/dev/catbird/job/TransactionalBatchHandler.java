package dev.catbird.job;

import java.sql.Connection;
import java.util.List;

/** As {@link BatchHandler}, in one transaction that commits with the jobs' completions. */
@FunctionalInterface
public interface TransactionalBatchHandler<T> {
  /**
   * Handles one batch. The transaction is rolled back if this throws, if no job completes, or if a
   * job that was to complete has been cancelled or lost. It is not for a job that is given to
   * {@link Job#endWith}, even a cancelled one, so undo what was written for that first.
   *
   * @param tx as for a {@link TransactionalJobHandler}
   */
  void handle(List<Job<T>> jobs, Connection tx) throws Exception;
}
