package dev.catbird.internal.store;

/** What is to become of one claimed job. */
public interface Settlement {
  /** The ways in which a claim ends. Each is one write for any number of jobs. */
  enum Kind {
    COMPLETE,
    /** The attempt failed, and there will be another. */
    RETRY,
    /** The attempt failed, and so has the job. */
    FAIL,
    /** The job fails without having been tried. */
    REFUSE,
    /** The job ends, as was asked while it was claimed. */
    CANCEL,
    /** The job ends, because its time to live has passed. */
    EXPIRE,
    /** The job runs again later, with no attempt used. */
    SNOOZE,
    /** The job goes back, never started. */
    RELEASE,
    /** The job goes back, its handler cut short, with no attempt used. */
    INTERRUPT
  }

  ClaimedJob claim();

  /** For {@code RETRY} and {@code SNOOZE}: the wait before the job is due again. */
  long delayMicros();

  /** For {@code RETRY}: when the job is due again, instead of after a wait; or 0. */
  long timeMicros();

  /** For the kinds that fail: the text to record. */
  String errorText();

  /** For the kinds that fail the job: whether it keeps its ordering key closed. */
  boolean holdsKey();

  /** What is written with it. */
  Effects effects();

  /** Whether its row of results would say nothing that a pack cannot. */
  default boolean isPlain() {
    return claim().isPlainWith(effects());
  }
}
