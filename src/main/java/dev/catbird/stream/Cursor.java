package dev.catbird.stream;

/**
 * A named position on the stream, kept in the database. A new one stands before the oldest message.
 * It does not hold retention back. Catbird implements this interface, and may add to it.
 */
public interface Cursor {
  String name();

  /** The last position that was acknowledged. */
  long position();

  /**
   * Reads up to {@code limit} messages after the cursor, and leaves it where it is.
   *
   * @throws dev.catbird.error.PositionExpiredException if retention has passed the cursor
   */
  Page read(int limit);

  /**
   * Moves the cursor past a page, if it still stands where that page was read from. In a
   * transaction, roll back on false, and each page takes effect exactly once.
   *
   * @return false if another reader or an operator moved the cursor first
   * @throws IllegalStateException if the name is a subscription's
   */
  boolean acknowledge(Page page);

  /**
   * Moves the cursor forward to a position, wherever it stands. It never moves back.
   *
   * @return false if it was there or beyond already
   * @throws IllegalArgumentException if the position lies beyond the end of the stream
   * @throws IllegalStateException if the name is a subscription's
   */
  boolean acknowledge(long position);
}
