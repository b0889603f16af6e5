package dev.catbird.internal.store;

/** Says that a queue may have a job at or after {@code from}, due in {@code waitMicros} or less. */
public record Hint(String queue, Place from, long waitMicros) {
  /** A hint for a job that is due at {@code dueAt}, given when the database's clock read now. */
  public static Hint of(String queue, int priority, long dueAt, long now) {
    return new Hint(queue, new Place(priority, dueAt, 0), Math.max(0, dueAt - now));
  }
}
