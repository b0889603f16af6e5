package dev.catbird.error;

/** Retention has removed messages that a reader had yet to read. */
public final class PositionExpiredException extends CatbirdException {
  private final long oldestPosition;

  public PositionExpiredException(long after, long oldestPosition) {
    super(
        ("Cannot read after position %d: retention has removed the messages before position %d."
                + " To go on without them, read after position %d.")
            .formatted(after, oldestPosition, oldestPosition - 1));
    this.oldestPosition = oldestPosition;
  }

  /** The position of the oldest message that is still kept. */
  public long oldestPosition() {
    return oldestPosition;
  }
}
