package dev.catbird.job;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A process with a runtime, as it stood at one moment. Catbird implements this interface, and may
 * add to it.
 */
public interface ProcessStatus {
  /** Its process id and host. */
  String name();

  /** False once its heartbeat is overdue, until its jobs have been taken over. */
  boolean isAlive();

  Instant lastHeartbeat();

  /**
   * The queues that it serves, by name, each with how many of its jobs it has claimed. Claims that
   * lie behind over 1,000 unclaimed jobs are not counted.
   */
  Map<String, Long> queues();

  /** The names of the subscriptions that it holds. */
  List<String> subscriptions();
}
