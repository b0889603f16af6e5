package dev.catbird.internal.store;

import java.util.Comparator;

/** A place in a queue's claim order. {@code dueAt} is in microseconds of the database's clock. */
public record Place(int priority, long dueAt, long id) implements Comparable<Place> {
  private static final Comparator<Place> CLAIM_ORDER =
      (a, b) -> {
        if (a.priority != b.priority) {
          return Integer.compare(b.priority, a.priority);
        }
        return a.dueAt != b.dueAt ? Long.compare(a.dueAt, b.dueAt) : Long.compare(a.id, b.id);
      };

  @Override
  public int compareTo(Place other) {
    return CLAIM_ORDER.compare(this, other);
  }
}
