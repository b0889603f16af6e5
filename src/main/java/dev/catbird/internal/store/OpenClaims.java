package dev.catbird.internal.store;

import java.util.List;

/** Finds transactions that may have claimed jobs, and have yet to commit. */
public final class OpenClaims {
  // Only a claim both reads the queues and locks rows of the workers. It takes these table locks
  // before its snapshot, so a claim that is not listed sees every pause that was committed before.
  private static final String OPEN =
      """
      SELECT virtualtransaction FROM pg_locks
      WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND (relation, mode) IN (($$cb_queues$$::regclass, 'AccessShareLock'),
                                 ($$cb_workers$$::regclass, 'RowShareLock'))
      GROUP BY 1 HAVING count(*) = 2""";

  private OpenClaims() {}

  /** Their ids, whichever queue they claim from. */
  public static List<String> list(Session session) {
    return session.list(OPEN, row -> row.getString(1));
  }
}
