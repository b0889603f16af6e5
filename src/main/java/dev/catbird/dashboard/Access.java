package dev.catbird.dashboard;

/** What a visitor of the dashboard may do. */
public enum Access {
  /** Nothing: every request is answered with status 403. */
  NONE,
  /** See every page, and change nothing. */
  READ_ONLY,
  /** See every page, and retry, cancel, pause and so on. */
  FULL
}
