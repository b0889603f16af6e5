package dev.catbird;

import java.time.Instant;
import java.util.List;

/**
 * How a runtime stood at one moment. It tells of Catbird's own background loops: a handler or
 * consumer that throws does not make a runtime unhealthy.
 *
 * @param failures the loops whose last turn failed, by name; each tries again by itself
 */
public record RuntimeHealth(State state, List<Failure> failures) {
  public RuntimeHealth {
    failures = List.copyOf(failures);
  }

  /** Where a runtime is in its life. */
  public enum State {
    RUNNING,
    /** It starts no jobs, because of {@link CatbirdRuntime#pause()}. */
    PAUSED,
    /** Its shutdown has begun. */
    STOPPING,
    STOPPED
  }

  /**
   * A loop that is failing.
   *
   * @param part its name, such as {@code "heartbeat"} or {@code "claims of mail"}
   * @param since when it first failed after it last worked, by this process's clock
   * @param reason the latest error in one line, with no URL and no payload
   */
  public record Failure(String part, Instant since, String reason) {}

  /** Whether the runtime has not begun to shut down. */
  public boolean isRunning() {
    return state == State.RUNNING || state == State.PAUSED;
  }

  /** Whether it is running, paused or not, and no loop is failing. */
  public boolean isHealthy() {
    return isRunning() && failures.isEmpty();
  }
}
