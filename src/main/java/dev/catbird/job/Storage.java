package dev.catbird.job;

/** How an installation keeps its jobs and messages. It is fixed when the schema is created. */
public enum Storage {
  /** Ordinary tables, as durable as your own. The default. */
  LOGGED,

  /**
   * Tables that bypass the write-ahead log. A crash of the server or a failover loses
   * <em>every</em> job and message; declarations, schedules, pauses, limits and cursors stay.
   */
  UNLOGGED,

  /**
   * As durable as {@link #LOGGED}, but retention empties whole partitions of completed jobs, and
   * leaves nothing of them to vacuum. A job may then be kept somewhat longer than its retention.
   */
  PARTITIONED
}
