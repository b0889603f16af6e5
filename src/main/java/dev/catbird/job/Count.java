package dev.catbird.job;

/**
 * A number of jobs. Counting stops early so as to answer at once, and the rest is then sampled.
 *
 * @param exact false if the value is an estimate
 */
public record Count(long value, boolean exact) {
  /**
   * Whether this is an estimate of so few jobs among so many that it may be far off, as for a rare
   * type in a large backlog.
   */
  public boolean isRough() {
    return !exact && value < 10_000;
  }

  @Override
  public String toString() {
    return (exact ? "" : "about ") + value;
  }
}
