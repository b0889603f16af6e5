package dev.catbird.internal.store;

/** Says where there may be work. A hint can be lost or wrong: polling finds the work regardless. */
public sealed interface Hint {
  /** A queue may have a job at or after {@code from}, due in {@code waitMicros} or less. */
  record Jobs(String queue, Place from, long waitMicros) implements Hint {}

  /** Some of a queue's ordering keys may be ready to open. */
  record Keys(String queue) implements Hint {}

  /** A queue is paused, or its claims have to take turns. */
  record Restricted(String queue, boolean paused, boolean limited) implements Hint {}

  /** The stream ends at {@code last}, and messages may await positions after that. */
  record StreamEnd(long last, boolean awaiting) implements Hint {}

  /** Where a subscription stands, and the live worker that holds it, or 0. */
  record Cursor(String subscription, long position, long holder) implements Hint {}

  /** Work that belongs to no queue. */
  enum Other implements Hint {
    /** Messages await positions. */
    STREAM,
    /** Running jobs are to be cancelled. */
    CANCELS,
    /** Workflows have news. */
    WORKFLOWS,
    /** A schedule has changed, or is about to tick. */
    SCHEDULES,
    /** A queue's pause or limits have changed. */
    QUEUES,
    /** Timers have run out, or pull claims. */
    TIMERS
  }

  /** A hint for a job that is due at {@code dueAt}, given when the database's clock read now. */
  static Jobs of(String queue, int priority, long dueAt, long now) {
    return new Jobs(queue, new Place(priority, dueAt, 0), Math.max(0, dueAt - now));
  }
}
