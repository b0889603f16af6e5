package dev.catbird.job;

import java.time.Instant;
import java.util.OptionalLong;

/**
 * A stored schedule as it stood at one moment. Catbird implements this interface, and may add to
 * it.
 */
public interface ScheduleStatus {
  String name();

  /**
   * The schedule, with its job's payload as raw JSON. It can be changed and saved again.
   *
   * @throws dev.catbird.error.CatbirdException if this JVM cannot read it, such as for its zone
   */
  Schedule schedule();

  /** Its next tick, which lies in the past if no runtime ticks it. */
  Instant nextAt();

  boolean isPaused();

  /** Whether it was declared in code, and so ticks only while a runtime that declares it runs. */
  boolean isDeclared();

  /** The id of the last job that it made. */
  OptionalLong lastJob();
}
