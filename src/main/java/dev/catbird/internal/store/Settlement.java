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
    /** The job goes back, never started. */
    RELEASE,
    /** The job goes back, its handler cut short, with no attempt used. */
    INTERRUPT
  }

  ClaimedJob claim();

  /** For {@code RETRY}: the wait before the next attempt. */
  long delayMicros();

  /** For the kinds that fail: the text to record. */
  String errorText();
}
