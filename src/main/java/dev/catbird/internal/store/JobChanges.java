package dev.catbird.internal.store;

/** Changes that an operator makes to a job. Each says whether the job's state allowed it. */
public final class JobChanges {
  private static final String RETRY = "SELECT cb_retry_job(?)";
  private static final String CANCEL = "SELECT cb_cancel_job(?)";

  private JobChanges() {}

  public static boolean cancel(Session session, long id) {
    return session.test(CANCEL, id);
  }

  public static boolean retry(Session session, long id) {
    return session.test(RETRY, id);
  }
}
