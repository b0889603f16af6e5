package dev.catbird.job;

/**
 * A number of jobs. Counting stops early so as to answer at once, and the rest is then sampled.
 *
 * @param exact false if the value is an estimate
 */
public record Count(long value, boolean exact) {
  @Override
  public String toString() {
    return (exact ? "" : "about ") + value;
  }
}
