package dev.catbird.error;

/** Thrown by a handler to fail its job at once, whatever attempts remain. */
public final class PermanentFailureException extends CatbirdException {
  public PermanentFailureException(String message) {
    super(message);
  }

  public PermanentFailureException(String message, Throwable cause) {
    super(message, cause);
  }
}
