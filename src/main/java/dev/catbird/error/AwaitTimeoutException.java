package dev.catbird.error;

/** A wait ran out. What was awaited goes on, and can be awaited again. */
public final class AwaitTimeoutException extends CatbirdException {
  public AwaitTimeoutException(String message) {
    super(message);
  }
}
