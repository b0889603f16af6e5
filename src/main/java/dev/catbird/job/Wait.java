package dev.catbird.job;

/** Something that a {@code WAITING} job waits for. */
public sealed interface Wait {
  /**
   * Its turn within an ordering key.
   *
   * @param job the job whose turn it is, which may be a failed one that holds the key; or the
   *     waiting job itself, in the moment before it is let through
   */
  record ForKey(String key, long job) implements Wait {}
}
