package dev.catbird.job;

import java.time.Instant;
import java.util.List;

/**
 * How many jobs completed and failed over a stretch of time, counted from those that are kept.
 *
 * @param from where counting stopped: the start that was asked for, or later if it met its limit.
 *     From here on the counts are exact.
 * @param steps by start and then queue, leaving out those in which nothing ended
 */
public record Throughput(Instant from, List<Step> steps) {
  public Throughput {
    steps = List.copyOf(steps);
  }

  /**
   * One queue's jobs in one step of time.
   *
   * @param start a whole number of steps after the epoch
   * @param failed the jobs that ended {@code FAILED}
   * @param failedAttempts the attempts that failed, whether or not another followed
   */
  public record Step(
      String queue, Instant start, long completed, long failed, long failedAttempts) {}
}
